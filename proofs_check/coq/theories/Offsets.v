(** The supervised and offset graphs, whose smoothers divide by degrees that may be 0. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import Renamed MatrixRing Vocabulary Forms Paper Statements.
From JHF Require Import Laplacian Smoothers Averages.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

(** * Any nonnegative weights *)

Section Degrees.
Variables (F : realFieldType) (m n : nat) (N : 'M[F]_(m, n)).
Hypothesis N_ge0 : is_nonnegative N.
Local Notation smoother := (diagonal_pseudoinverse (row_sums N) *m N).

Lemma degree_ge0 i : 0 <= \sum_j N i j. Proof. exact: sumr_ge0. Qed.

Lemma no_degree i j : \sum_k N i k = 0 -> N i j = 0.
Proof. by move=> /psumr_eq0P; apply. Qed.

Lemma smoother_entry i j : smoother i j = (\sum_k N i k)^-1 * N i j.
Proof. by rewrite mul_diag_mx !mxE eqxx. Qed.

Lemma degrees_times_smoother : row_sums N *m smoother = N.
Proof.
apply/matrixP => i j; rewrite mul_diag_mx mxE smoother_entry mxE.
by have [/(no_degree j)->|/mulVKf->] := eqVneq (\sum_k N i k) 0; rewrite ?mulr0.
Qed.

Lemma no_row_is_zero_iff : no_row_is_zero N <-> forall i, \sum_j N i j != 0.
Proof.
split=> [full i|full i]; first by have [j] := full i; apply: contraNneq => /(no_degree j)->.
apply/existsP; apply: contraNT (full i) => /existsPn zero.
by rewrite big1 // => j _; apply/eqP/negPn/zero.
Qed.

Lemma smoother_stochastic_iff : is_stochastic smoother <-> forall i, \sum_j N i j != 0.
Proof.
have total i : \sum_j smoother i j = (\sum_j N i j)^-1 * \sum_j N i j.
  by rewrite mulr_sumr; apply: eq_bigr => j _; rewrite smoother_entry.
split=> [[_ one] i|full].
  by apply: contra_eqN (one i) => /eqP zero; rewrite total zero mulr0 eq_sym oner_eq0.
split=> [i j|i]; last by rewrite total mulVf.
by rewrite smoother_entry mulr_ge0 // invr_ge0 degree_ge0.
Qed.

Lemma degrees_pd_iff : pd (row_sums N) <-> forall i, \sum_j N i j != 0.
Proof.
split=> [/pd_invertible|full]; last by apply: pd_diag => i; rewrite mxE lt0r full degree_ge0.
by rewrite unitmxE det_diag unitfE => /prodf_neq0 full i; have := full i isT; rewrite mxE.
Qed.

End Degrees.

Section Facts.
Variable F : realFieldType.

Lemma nonnegative_mul m n p (A : 'M[F]_(m, n)) (B : 'M_(n, p)) :
  is_nonnegative A -> is_nonnegative B -> is_nonnegative (A *m B).
Proof. by move=> A_ge0 B_ge0 i j; rewrite mxE sumr_ge0 // => k _; rewrite mulr_ge0. Qed.

Lemma same_row_sums m n p (A : 'M[F]_(m, n)) (B : 'M_(m, p)) :
  A *m (const_mx 1 : 'cV_n) = B *m const_mx 1 -> row_sums A = row_sums B.
Proof.
rewrite -(row_sums_ones A) -(row_sums_ones B) !mul_diag_mx => /colP same.
by congr diag_mx; apply/rowP => i; have := same i; rewrite !mxE !mulr1.
Qed.

Lemma diagonal_quotient n (a b : 'rV[F]_n) : (forall i, 0 < a 0 i) ->
  invmx (diag_mx a) *m diag_mx b = diag_mx (\row_i (b 0 i / a 0 i)).
Proof.
move=> a_gt0; have a_inv := pd_invertible (pd_diag a_gt0).
apply: (cancel_left a_inv); rewrite (mulKVmx a_inv) mulmx_diag; congr diag_mx.
by apply/rowP => i; rewrite !mxE mulrC divfK // lt0r_neq0.
Qed.

(** To divide by more than the weights of an average is to shrink it. *)
Lemma shrunken_average m n p (N : 'M[F]_(m, n)) (N' : 'M_(m, p)) :
  is_nonnegative N -> is_nonnegative N' -> pd (row_sums N + row_sums N') -> forall y,
  is_shrunken (invmx (row_sums N + row_sums N') *m N *m y)
              (diagonal_pseudoinverse (row_sums N) *m N *m y).
Proof.
move=> N_ge0 N'_ge0 /pd_invertible inv y i; set v := _ *m y; set whole := _ *m y.
have /colP/(_ i) : (row_sums N + row_sums N') *m v = row_sums N *m whole.
  by rewrite /v /whole mulmxA [RHS]mulmxA (mulKVmx inv) degrees_times_smoother.
have : \sum_j N i j = 0 -> whole i 0 = 0.
  by move=> zero; rewrite mxE big1 // => j _; rewrite smoother_entry zero invr0 !mul0r.
move: inv; rewrite -linearD /= !mul_diag_mx unitmxE det_diag unitfE => /prodf_neq0/(_ i isT).
move: v whole => v whole; rewrite !mxE.
move: (\sum_j N i j) (\sum_j N' i j) (degree_ge0 N_ge0 i) (degree_ge0 N'_ge0 i) => a b a0 b0 full.
have total : 0 < a + b by rewrite lt0r full addr_ge0.
move=> empty /(canRL (mulKf full)) ->; rewrite mulrA.
have [/empty->|nonzero] := eqVneq a 0; first by rewrite mulr0.
have share : 0 < (a + b)^-1 * a by rewrite mulr_gt0 ?invr_gt0 // lt0r nonzero.
rewrite normrM sgrM (gtr0_sg share) mul1r (gtr0_norm share); split=> //.
rewrite -[X in _ <= X]mul1r mulrC [1 * _]mulrC ler_wpM2l //.
by rewrite -(mulVf full) ler_wpM2l ?lerDl // invr_ge0 ltW.
Qed.

Lemma psd_half n (A : 'M[F]_n) : A^T = A -> psd (A + A) -> psd A.
Proof. by move=> sym [_ ge0]; split=> // x; have := ge0 x; rewrite form_add -mulr2n pmulrn_lge0. Qed.

End Facts.

Section OnAGraph.
Context {g : graph}.

Lemma W_LL_ge0 : is_nonnegative (LL W). Proof. by move=> i j; rewrite !mxE W_nonnegative. Qed.
Lemma W_LU_ge0 : is_nonnegative (LU W). Proof. by move=> i j; rewrite !mxE W_nonnegative. Qed.
Lemma W_UL_ge0 : is_nonnegative (UL W). Proof. by move=> i j; rewrite !mxE W_nonnegative. Qed.
Lemma W_UU_ge0 : is_nonnegative (UU W). Proof. by move=> i j; rewrite !mxE W_nonnegative. Qed.

Lemma D_LL_split : LL D = D_tilde_LL + D_tilde_LU. Proof. by rewrite D_split block_mxKul. Qed.
Lemma D_UU_split : UU D = D_tilde_UL + D_tilde_UU. Proof. by rewrite D_split block_mxKdr. Qed.

(** * The smoother S *)

Theorem smoother_is_stochastic_holds : smoother_is_stochastic.
Proof. exact: (conj D_inv S_stochastic). Qed.

(** 2D(I − S²) is a sum of squares on Δ and on D + W. *)
Theorem smoother_radius_holds : smoother_radius.
Proof.
split; first exact: D_inv.
split; first by rewrite -mulmxA -row_sums_ones (mulKmx D_inv).
have adjoint : (@S g)^T *m D = D *m S by rewrite -{1}D_pd.1 -trmx_mul D_times_S W_symmetric.
have square := psd_congruence (@S g) (pd_psd D_pd).
apply: (@pencil_spectrum _ _ _ (D - S^T *m D *m S) D _ square _ _ (@D_inv g)).
- apply: psd_half; first by rewrite trmx_add trmx_opp square.1 D_pd.1.
  have := psd_add (psd_congruence (1%:M + @S g) prop_7_holds)
    (psd_congruence (1%:M - S) (signless_laplacian_psd (@W_symmetric g) (@W_nonnegative g))).
  congr psd; rewrite /Delta -/D -D_times_S; move: (@S g) adjoint => T adjoint.
  by rewrite !transposes; apply: (subtract (1%:M + 1%:M) adjoint T); mxring.
- by rewrite addrC subrK.
- by rewrite adjoint mulmxA.
Qed.

Theorem unit_radius_holds : unit_radius.
Proof.
split; first exact: D_inv.
apply: iff_trans labels_reach_all; split=> [below|]; last exact: walk_is_absorbed.
apply/(pd_iff_invertible Delta_UU_psd)/injective_invertible => x.
rewrite -D_times_complement -mulmxA => /(invertible_null D_UU_inv).
rewrite mulmxBl mul1mx => /subr0_eq fixed; apply/eqP; apply: contraT => nonzero.
suff : (1 : @R g) ^+ 2 + 0 ^+ 2 < 1 by rewrite expr1n expr0n addr0 ltxx.
apply: below; exists x, 0; rewrite nonzero -fixed mulmx0 !scale0r !scale1r subr0 addr0.
by split.
Qed.

(** * The offset graph *)

Lemma W_LUL_by_weights : W_LUL = LU W *m (invmx (UU Delta) *m UL W).
Proof. by rewrite /W_LUL Delta_LU Delta_UL; mxring. Qed.

Lemma supervised_weights : D_tilde_UL *m S_tilde_UL = UL W.
Proof. exact: degrees_times_smoother W_UL_ge0. Qed.

Lemma extension_by_supervised : extension_UL = P *m S_tilde_UL.
Proof. by rewrite /extension_UL /P S_UL -[in LHS]supervised_weights !mulmxA. Qed.

Section LabelsReachAll.
Hypothesis Delta_pd : pd (UU Delta).
Let Delta_inv := pd_invertible Delta_pd.

Lemma extension_stochastic : is_stochastic extension_UL.
Proof. exact: (maximum_principle_holds Delta_pd).2.2.1. Qed.

Lemma W_LUL_by_extension : W_LUL = LU W *m extension_UL.
Proof.
rewrite W_LUL_by_weights; congr (_ *m _); apply: (cancel_left Delta_inv).
by rewrite (mulKVmx Delta_inv) /extension_UL S_UL (Delta_solves _ Delta_inv).
Qed.

Lemma W_LUL_symmetric : W_LUL^T = W_LUL.
Proof.
rewrite W_LUL_by_weights !trmx_mul trmx_inv Delta_pd.1.
by rewrite (trmx_UL (@W_symmetric g)) (trmx_LU (@W_symmetric g)) mulmxA.
Qed.

Lemma W_LUL_ge0 : is_nonnegative W_LUL.
Proof. by rewrite W_LUL_by_extension; apply: nonnegative_mul W_LU_ge0 extension_stochastic.1. Qed.

Lemma W_LUL_degrees : row_sums W_LUL = D_tilde_LU.
Proof.
apply: same_row_sums; rewrite W_LUL_by_extension -mulmxA; congr (_ *m _); apply/colP => i.
by rewrite -row_sums_ones mul_diag_mx 2!mxE extension_stochastic.2 !mxE mulr1.
Qed.

Lemma Delta_LUL_psd : psd Delta_LUL.
Proof. by rewrite /Delta_LUL -W_LUL_degrees; apply: laplacian_psd W_LUL_symmetric W_LUL_ge0. Qed.

Lemma extension_recursion : extension_UL = UL S + UU S *m extension_UL.
Proof.
have step : (1%:M - UU S) *m extension_UL = UL S := mulKVmx (complement_inv Delta_inv) _.
by apply: (subtract 1%:M step 1%:M); mxring.
Qed.

End LabelsReachAll.

Theorem eq_9_holds : eq_9.
Proof.
move=> Delta_pd; have Delta_inv := pd_invertible Delta_pd.
have series : invmx (LL D) *m W_LUL = LU S *m extension_UL.
  by rewrite (W_LUL_by_extension Delta_pd) S_LU mulmxA.
generalize D_inv, D_LL_inv, (complement_inv Delta_inv), (walk_is_absorbed Delta_pd).
generalize (extension_recursion Delta_pd), (esym (W_LUL_symmetric Delta_pd)), (W_LUL_ge0 Delta_pd).
by tauto.
Qed.

Theorem offset_degrees_holds : offset_degrees.
Proof.
move=> Delta_pd; split; first exact: pd_invertible.
split; last exact: Delta_LUL_psd.
have -> : usubmx ones = const_mx 1 by apply/colP => i; rewrite !mxE.
by rewrite -(W_LUL_degrees Delta_pd) row_sums_ones.
Qed.

Theorem offset_smoother_holds : offset_smoother.
Proof.
move=> Delta_pd; split; first exact: pd_invertible.
have := smoother_stochastic_iff (W_LUL_ge0 Delta_pd); have := degrees_pd_iff (W_LUL_ge0 Delta_pd).
rewrite (W_LUL_degrees Delta_pd) /S_LUL /D_tilde_LU_pinv /D_tilde_LU.
by generalize (degrees_pd_iff W_LU_ge0), (no_row_is_zero_iff W_LU_ge0); tauto.
Qed.

Theorem null_space_intersection_holds : null_space_intersection.
Proof.
move=> Delta_pd; have Delta_inv := pd_invertible Delta_pd.
have -> : Delta_star_LL = Delta_tilde_LL + Delta_LUL.
  by rewrite /Delta_star_LL /Delta_tilde_LL /Delta_LUL /W_LUL Delta_LL D_LL_split; mxring.
split=> x => [/(form_null x) null|[first second]]; last by rewrite mulmxDl first second addr0.
split=> //; apply: psd_add_eq0 (Delta_LUL_psd Delta_pd) null.
by apply: laplacian_psd W_LL_ge0; rewrite trmx_ulsub W_symmetric.
Qed.

Theorem eq_15_holds : eq_15.
Proof.
move=> Delta_pd; have Delta_inv := pd_invertible Delta_pd.
suff : @S g *m col_mx 1%:M (extension_UL *m 1%:M) = col_mx M_LL extension_UL.
  by generalize D_inv, D_LL_inv, (complement_inv Delta_inv), (walk_is_absorbed Delta_pd); tauto.
rewrite -[S]submxK mul_block_col !mulmx1 -(extension_recursion Delta_pd); congr col_mx.
by rewrite /M_LL /W_semi_LL (W_LUL_by_extension Delta_pd) S_LL S_LU; mxring.
Qed.

(** * Supervised estimates *)

Theorem eq_7_holds : eq_7.
Proof.
red; rewrite /S_tilde_UL /D_tilde_UL_pinv /D_tilde_UL; generalize (no_row_is_zero_iff W_UL_ge0).
by generalize (smoother_stochastic_iff W_UL_ge0), (degrees_pd_iff W_UL_ge0); tauto.
Qed.

Lemma share_times_smoother : Q_L *m S_tilde_LL = LL S.
Proof. by rewrite S_LL -mulmxA (degrees_times_smoother W_LL_ge0). Qed.

Lemma limit_by_shares :
  f_infinity = col_mx (Q_L *m usubmx f_tilde) ((1%:M - Q_U) *m dsubmx f_tilde).
Proof.
rewrite /f_infinity /f_tilde !mul_col_mx col_mxKu col_mxKd mulmxA share_times_smoother.
congr col_mx; rewrite S_UL -[in LHS]supervised_weights -(mulVmx D_UU_inv) /Q_U.
by rewrite [X in _ *m X - _]D_UU_split; mxring.
Qed.

Theorem smoother_mixture_holds : smoother_mixture.
Proof.
move=> Delta_pd; split; first exact: D_LL_inv.
split; first exact: pd_invertible.
split=> [|/(degrees_pd_iff W_LL_ge0) full].
  have := degrees_times_smoother (W_LUL_ge0 Delta_pd); rewrite (W_LUL_degrees Delta_pd) -/S_LUL.
  rewrite share_times_smoother S_LL /M_LL /W_semi_LL -(mulVmx D_LL_inv) /Q_L => offset.
  by rewrite -[in LHS]offset [X in _ *m X - _]D_LL_split; mxring.
rewrite /Q_L /D /row_sums -[\row__ _]hsubmxK diag_mx_row block_mxKul.
rewrite diagonal_quotient => [|i]; last by rewrite !mxE degree_positive.
apply: pd_diag => i; rewrite 4!mxE divr_gt0 ?degree_positive //.
by rewrite lt0r full (degree_ge0 W_LL_ge0).
Qed.

Theorem remark_4_holds : remark_4.
Proof.
move=> /pd_invertible/complement_inv inv.
have averaged : dsubmx f_clamped = P *m dsubmx f_tilde.
  by rewrite /f_clamped /f_tilde mul_col_mx !col_mxKd extension_by_supervised mulmxA.
by generalize D_inv, D_LL_inv, D_UU_inv, extension_by_supervised, limit_by_shares; tauto.
Qed.

Theorem supervised_extreme_holds : supervised_extreme.
Proof.
suff : is_shrunken (@f_infinity g) f_tilde.
  by red; generalize D_inv, D_LL_inv, D_UU_inv, limit_by_shares; tauto.
rewrite /f_infinity /f_tilde !mul_col_mx S_LL S_UL => i.
case: (split_ordP i) => k ->; rewrite ?col_mxEu ?col_mxEd.
  by move: (@D_LL_pd g); rewrite D_LL_split => /(shrunken_average W_LL_ge0 W_LU_ge0); apply.
by move: (@D_UU_pd g); rewrite D_UU_split => /(shrunken_average W_UL_ge0 W_UU_ge0); apply.
Qed.

(** * The joint fit at γ = 0 *)

Theorem filtered_labels_holds : filtered_labels.
Proof.
move=> /theorem_18_holds [? [? [? [-> _]]]]; do 3!split=> //; split; first exact: D_UU_inv.
by rewrite col_mxKd extension_by_supervised mulmxA.
Qed.

Theorem joint_maximum_principle_holds : joint_maximum_principle.
Proof.
move=> exists_ /(average_within Y_L) boundary.
have /(pd_iff_invertible Delta_UU_psd) Delta_pd := exists_.2.2.2.1.
have [? [? [_ [-> _]]]] := theorem_18_holds exists_; do 2!split=> //.
move=> i; case: (split_ordP i) => k ->; rewrite ?col_mxEu ?col_mxEd; first exact: boundary.
have [a [b /andP[low high]]] := average_within (Gamma_LL *m Y_L) (extension_stochastic Delta_pd) k.
have [j [_ /andP[lower _]]] := boundary a; have [_ [j' /andP[_ higher]]] := boundary b.
by exists j, j'; rewrite (le_trans lower low) (le_trans high higher).
Qed.

(** If x has no mass under ΔS, then Sx = x because W is definite, and so Δx = 0. *)
Lemma DeltaS_UU_pd : pd W -> pd (UU Delta) -> pd (UU DeltaS).
Proof.
move=> W_pd Delta_pd; have W_psd := pd_psd W_pd.
apply/(pd_UU_iff (DeltaS_psd W_psd)) => x top /eqP.
rewrite /DeltaS (pencil_squares W_plus_Delta D_times_S) form_add !form_congruence.
rewrite paddr_eq0 ?prop_7_holds.2 ?W_psd.2 // => /andP[/eqP smooth /eqP/(pd_form_eq0 W_pd)].
rewrite mulmxBl mul1mx => /subr0_eq fixed; rewrite -fixed in smooth.
exact: (pd_UU_iff prop_7_holds).1 Delta_pd x top smooth.
Qed.

Theorem stricter_than_clamping_holds : stricter_than_clamping.
Proof. by move=> /complements_pd_iff; generalize D_inv, DeltaS_UU_pd; tauto. Qed.

End OnAGraph.
