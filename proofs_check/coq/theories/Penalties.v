(** What γ > 0 does: the limits of small and large γ, and uniqueness at every bandwidth. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import Renamed MatrixRing Vocabulary Forms NullSpaces Hadamard Paper Statements.
From JHF Require Import Further Laplacian Components Minimizer Smoothers Offsets Bounds.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Numbers.
Variable F : realFieldType.

Lemma sum_of_squares n (x : 'cV[F]_n) : \sum_j x j 0 ^+ 2 = form 1%:M x x.
Proof. by rewrite -diag_const_mx form_diag; apply: eq_bigr => j _; rewrite mxE mul1r. Qed.

(** The square of Z + γI is ZᵀZ + 2γZ + γ²I. *)
Lemma shift_squares n (Z : 'M[F]_n) gamma (x : 'cV_n) : psd Z -> 0 <= gamma ->
  \sum_j (Z *m x) j 0 ^+ 2 + \sum_j (gamma%:M *m x) j 0 ^+ 2 <=
  \sum_j ((Z + gamma%:M) *m x) j 0 ^+ 2.
Proof.
move=> Z_psd /psd_scale/(_ Z_psd) cross.
rewrite !sum_of_squares -!form_congruence -subr_ge0 -form_add -form_opp -form_add.
have := (psd_add cross cross).2 x.
congr (0 <= form _ x x); rewrite -{1}mul_scalar_mx -mul_mx_scalar trmx_add tr_scalar_mx Z_psd.1.
by move: gamma%:M => P; mxring.
Qed.

Lemma squares_ge0 n (x : 'cV[F]_n) : 0 <= \sum_j x j 0 ^+ 2.
Proof. by apply: sumr_ge0 => j _; apply: sqr_ge0. Qed.

Lemma shift_lengthens n (Z : 'M[F]_n) gamma (x : 'cV_n) : psd Z -> 0 <= gamma ->
  \sum_j (gamma%:M *m x) j 0 ^+ 2 <= \sum_j ((Z + gamma%:M) *m x) j 0 ^+ 2.
Proof.
move=> Z_psd /(shift_squares x Z_psd); apply: le_trans.
by rewrite [X in _ <= X]addrC lerDl squares_ge0.
Qed.

(** With w = (Z + γI)⁻¹z, the error e is −γZw. *)
Lemma shift_error n (Z : 'M[F]_n) gamma (e z : 'cV_n) : psd Z -> 0 < gamma ->
  (Z + gamma%:M) *m e = - gamma *: (Z *m z) ->
  \sum_j e j 0 ^+ 2 <= gamma ^+ 2 * \sum_j z j 0 ^+ 2.
Proof.
move=> Z_psd gamma_gt0; have inv := pd_invertible (pd_add Z_psd (pd_scalar n gamma_gt0)).
rewrite -(mulKVmx inv z); move: (invmx _ *m z) => w.
have commute : Z *m (Z + gamma%:M) = (Z + gamma%:M) *m Z by rewrite mulmxDr mulmxDl scalar_mxC.
rewrite mulmxA commute -mulmxA scalemxAr => /(cancel_left inv) ->.
under eq_bigr do rewrite mxE exprMn sqrrN.
rewrite -mulr_sumr ler_wpM2l ?sqr_ge0 //.
by apply: le_trans (shift_squares w Z_psd (ltW gamma_gt0)); rewrite lerDl squares_ge0.
Qed.

Lemma pull_le m n (A : 'M[F]_(m, n)) (x c : 'cV_n) :
  is_nonnegative A -> (forall k, `|x k 0| <= c k 0) ->
  \sum_j (A *m x) j 0 ^+ 2 <= \sum_j (A *m c) j 0 ^+ 2.
Proof.
move=> A_ge0 below; apply: ler_sum => j _.
have size : `|(A *m x) j 0| <= (A *m c) j 0.
  rewrite !mxE; apply: le_trans (ler_norm_sum _ _ _) (ler_sum _ _) => k _.
  by rewrite normrM ger0_norm // ler_wpM2l.
rewrite -[X in X <= _]real_normK ?num_real // ler_sqr ?nnegrE //.
exact: le_trans size.
Qed.

Lemma squares_le_square n (x : 'cV[F]_n) : \sum_j x j 0 ^+ 2 <= (\sum_j magnitudes x j 0) ^+ 2.
Proof.
rewrite expr2 mulr_suml; apply: ler_sum => j _; rewrite -real_normK ?num_real // expr2 mxE.
by rewrite ler_wpM2l // (bigD1 j) //= mxE lerDl sumr_ge0 // => k _; rewrite mxE.
Qed.

Lemma near_has_sign (a b : F) : `|a - b| < `|b| -> Num.sg a = Num.sg b.
Proof.
rewrite ltr_norml => /andP[]; case: (ltrgt0P b) => [gt0 low _|lt0 _ high|->].
- by rewrite !gtr0_sg // -(subrK b a) -subr_gt0 subr0 -[X in _ + X]opprK subr_gt0.
- by rewrite !ltr0_sg // -(subrK b a) -[X in _ + X]opprK subr_lt0.
- by rewrite oppr0 => /lt_trans low /low; rewrite ltxx.
Qed.

End Numbers.

Section OnAGraph.
Context {g : graph}.

(** * Large γ *)

Lemma near_the_limit gamma i : is_regularized gamma ->
  `|f i 0 - f_infinity i 0| <= (\sum_j magnitudes (UL DeltaS *m Y_L) j 0) / gamma.
Proof.
move=> regularized; have [_ gamma_gt0 _] := regularized; set size := \sum_j _.
have size_ge0 : 0 <= size by apply: sumr_ge0 => j _; rewrite mxE.
rewrite -ler_sqr ?nnegrE ?divr_ge0 ?(ltW gamma_gt0) // real_normK ?num_real // expr_div_n.
apply: le_trans (limit_rate_holds regularized i) _.
by rewrite ![_ / _]mulrC ler_wpM2l ?invr_ge0 ?sqr_ge0 ?squares_le_square.
Qed.

Lemma harmonic_part_bound gamma i : psd W -> pd G -> G = gamma%:M ->
  (gamma * harmonic_part i 0) * (gamma * harmonic_part i 0) <=
  \sum_j (UL W *m usubmx f) j 0 ^+ 2.
Proof.
move=> W_psd G_pd penalty; have H_is_pd := H_pd W_psd (or_introl G_pd).
have shifted := Z_plus_G_pd H_is_pd; have inv := pd_invertible shifted.
have gamma_ge0 : 0 <= gamma by have := diagonal_ge0 i (pd_psd G_pd); rewrite penalty mxE eqxx.
set pull := UL W *m _; have -> : harmonic_part = UU S *m (C_gamma *m pull).
  rewrite /pull (decomposition H_is_pd) col_mxKu /harmonic_part /Delta_inverse_UU_gamma.
  by rewrite trmx_mul trmxK trmx_inv shifted.1 -/C_gamma Delta_UL; mxring.
rewrite -[in X in _ <= X](mulKVmx inv pull) -/C_gamma penalty.
move: (C_gamma *m pull) => y.
apply: le_trans (shift_lengthens y (product_psd W_psd) gamma_ge0).
apply: le_trans (smoothed_square _ (rshift l i)); rewrite mul_scalar_mx -scalemxAr.
move: S => T; rewrite [X in _ <= X ^+ 2]mxE -expr2; set a := (_ *m y) i 0; set b := (_ *m y) _ 0.
by have -> : a = b by rewrite /a /b !mxE; apply: eq_bigr => j _; rewrite !mxE.
Qed.

Lemma ones_sum (x : 'cV_u) i : (ones *m (dsubmx ones)^T *m x) i 0 = \sum_j x j 0.
Proof. by rewrite mxE; apply: eq_bigr => j _; rewrite mxE big_ord1 !mxE !mul1r. Qed.

Theorem harmonic_part_vanishes_holds : harmonic_part_vanishes.
Proof.
move=> gamma; cbv zeta => penalty [W_psd G_pd]; have H_is_pd := H_pd W_psd (or_introl G_pd).
rewrite D_inv (pd_invertible H_is_pd) (pd_invertible (Z_plus_G_pd H_is_pd)) (M_gamma_inv H_is_pd).
split=> [i|large i]; do ![split; first by []]; rewrite subr_ge0.
  exact: harmonic_part_bound.
apply: le_trans (harmonic_part_bound i W_psd G_pd penalty) (pull_le W_UL_ge0 _) => k.
rewrite subr_ge0 in large; have gamma_gt0 : 0 < gamma := lt_le_trans ltr01 large.
have := near_the_limit (lshift u k) (And3 W_psd gamma_gt0 penalty); set size := \sum_j _.
have size_ge0 : 0 <= size by apply: sumr_ge0 => j _; rewrite mxE.
rewrite [usubmx f _ _]mxE [usubmx _ _ _]mxE [X in _ -> _ <= X]mxE [magnitudes _ _ _]mxE ones_sum -/size.
move: f f_infinity size size_ge0 => x y size size_ge0 near.
rewrite -[X in `|X| <= _](subrK (y (lshift u k) 0)) addrC.
apply: le_trans (ler_normD _ _) (lerD (lexx _) (le_trans near _)).
by rewrite mulrC ler_pdivrMl // ler_peMl.
Qed.

Lemma limit_signs : signs f_infinity = signs f_tilde.
Proof.
have [_ [_ [_ [_ shrunken]]]] := supervised_extreme_holds.
by apply/colP => i; rewrite [LHS]mxE [RHS]mxE (shrunken i).2.
Qed.

Theorem sign_limit_holds : sign_limit.
Proof.
move=> gamma penalty [W_psd G_pd]; rewrite -limit_signs; split; first exact: D_inv.
split=> // i; rewrite subr_gt0 [magnitudes f_infinity i 0]mxE; set size := \sum_j _ => past.
split; first exact: pd_invertible (H_pd W_psd (or_introl G_pd)).
have size_ge0 : 0 <= size by apply: sumr_ge0 => j _; rewrite mxE.
have gamma_gt0 : 0 < gamma.
  by apply: contraTT (le_lt_trans size_ge0 past); rewrite -!leNgt => /mulr_le0_ge0; apply.
rewrite [LHS]mxE [RHS]mxE; apply: near_has_sign.
apply: le_lt_trans (near_the_limit i (And3 W_psd gamma_gt0 penalty)) _.
by rewrite mulrC ltr_pdivrMl.
Qed.

(** * Any labels *)

Lemma smoothed_interior p (X : 'M_(u, p)) : rsubmx S *m X = S *m col_mx 0 X.
Proof. by rewrite -[S in RHS]hsubmxK mul_row_col mulmx0 add0r. Qed.

Lemma interior_laplacian (y : 'cV_l) x :
  dsubmx (Delta *m (S *m col_mx y x)) = UL DeltaS *m y + UU DeltaS *m x.
Proof. by rewrite mulmxA -/DeltaS -[X in X *m col_mx _ _]submxK mul_block_col col_mxKd. Qed.

Section AnyLabels.
Variable y : 'cV[R]_l.
Hypothesis H_inv : invertible H.
Let response := - (invmx H *m (UL DeltaS *m y)).

Lemma response_equation : H *m response = - (UL DeltaS *m y).
Proof. by rewrite mulmxN (mulKVmx H_inv). Qed.

Lemma interior_residual : dsubmx (Delta *m (S *m col_mx y response)) = - G *m response.
Proof.
rewrite interior_laplacian; move: response response_equation; rewrite /H => z normal.
by apply: (subtract 1%:M normal 1%:M); mxring.
Qed.

End AnyLabels.

Lemma smoother_null p (X : 'M_(l + u, p)) : S *m X = 0 <-> W *m X = 0.
Proof.
by rewrite -D_times_S -mulmxA; split=> [->|/(invertible_null D_inv)]; rewrite ?mulmx0 // mulmxA.
Qed.

Lemma nonnegative_null (x : 'cV_(l + u)) : is_nonnegative x -> W *m x = 0 -> x = 0.
Proof.
move=> x_ge0 /colP null; apply/colP => i; rewrite mxE.
have [j] := (no_row_is_zero_iff W_nonnegative).2 (fun i => lt0r_neq0 (degree_positive i)) i.
rewrite (symmetric_entry j i W_symmetric) => edge; apply: (mulfI edge); rewrite mulr0.
by move: (null j); rewrite !mxE => /psumr_eq0P; apply=> // k _; rewrite mulr_ge0 ?W_nonnegative.
Qed.

Lemma reproduces_iff (c : 'cV_(l + u)) :
  pd G -> invertible H -> is_nonnegative c -> Delta *m c = 0 ->
  S *m col_mx (usubmx c) (- (invmx H *m (UL DeltaS *m usubmx c))) = c <-> dsubmx c = 0.
Proof.
move=> /pd_invertible G_inv H_inv c_ge0 null.
have fixed : S *m c = c.
  by move: null; rewrite mulmxBl => /subr0_eq same; rewrite -mulmxA -same (mulKmx D_inv).
split=> [fit|inside].
  have /esym/eqP := interior_residual (usubmx c) H_inv.
  rewrite fit null linear0 mulNmx oppr_eq0 => /eqP/(invertible_null G_inv) zero.
  rewrite -[LHS](col_mxKd (0 : 'cV_l)) [col_mx _ _]nonnegative_null ?linear0 // => [i j|].
    by case: (split_ordP i) => k ->; rewrite ?col_mxEu ?col_mxEd !mxE.
  apply/smoother_null/(addrI c); rewrite -{1}fit zero -mulmxDr add_col_mx.
  by rewrite !addr0 add0r vsubmxK.
have whole : col_mx (usubmx c) 0 = c by rewrite -inside vsubmxK.
suff -> : UL DeltaS *m usubmx c = 0 by rewrite mulmx0 oppr0 whole.
have /eqP : DeltaS *m col_mx (usubmx c) 0 = 0 by rewrite whole -mulmxA fixed.
by rewrite -[X in X *m col_mx _ _]submxK mul_block_col !mulmx0 !addr0 col_mx_eq0 => /andP[_ /eqP].
Qed.

Theorem regularized_breaks_clusters_holds : regularized_breaks_clusters.
Proof.
move=> [W_psd G_pd] i; have H_inv := pd_invertible (H_pd W_psd (or_introl G_pd)).
split; first exact: D_inv.
split=> //; apply: reproduces_iff => // [j k|]; first by rewrite !mxE ler0n.
apply/(laplacian_null W_symmetric W_nonnegative) => j k path.
by rewrite !mxE (same_connect (joined_sym _) path).
Qed.

(** * Small γ *)

Lemma interior_null p (X : 'M_(u, p)) : psd W -> rsubmx S *m X = 0 <-> UU W *m X = 0.
Proof.
move=> W_psd; rewrite smoothed_interior.
exact: iff_trans (smoother_null _) (iff_sym (psd_UU_null _ W_psd)).
Qed.

Lemma unique_fit_iff : psd W ->
  rsubmx S *m null_projector (UU DeltaS) = 0 <-> rank (UU DeltaS) = rank (UU W).
Proof.
move=> W_psd; apply: iff_trans (interior_null _ W_psd) (same_rank_iff _) => X.
move=> /(psd_UU_null _ W_psd)/smoother_null null; apply/(psd_UU_null _ (DeltaS_psd W_psd)).
by rewrite -mulmxA null mulmx0.
Qed.

Theorem small_gamma_limit_holds : small_gamma_limit.
Proof.
move=> gamma; cbv zeta => gamma_gt0 [W_psd G_pd].
set N := null_projector _; set Y_0 := - (invmx (_ + N) *m _); set z := invmx _ *m Y_0.
have H_inv := pd_invertible (H_pd W_psd (or_introl G_pd)).
have K_psd := psd_UU (DeltaS_psd W_psd).
have inv : invertible (UU DeltaS + N) := completed_invertible K_psd.
have null : UU DeltaS *m N = 0 := projector_null _.
have N_sym : N^T = N := projector_symmetric _.
have solves : (UU DeltaS + N) *m Y_0 = - (UL DeltaS *m Y_L) by rewrite mulmxN (mulKVmx inv).
have shortest : N *m Y_0 = 0.
  move: (Y_0) solves => y /(congr1 (mulmx N^T)); rewrite mulmxN (mulmxA _ (UL DeltaS)).
  rewrite (psd_UU_null_UL (DeltaS_psd W_psd) null) mul0mx oppr0 mulmxA mulmxDr.
  by rewrite -[X in _ *m X + _]K_psd.1 -trmx_mul null trmx0 add0r N_sym (projector_fixes null).
have stationary : UU DeltaS *m Y_0 + UL DeltaS *m Y_L = 0.
  by move: solves; rewrite mulmxDl shortest addr0 => ->; rewrite addNr.
have rate : Y_hat_U - Y_0 = - (invmx H *m (G *m Y_0)).
  apply: (cancel_left H_inv); rewrite mulmxBr (normal_equations H_inv) [RHS]mulmxN.
  rewrite (mulKVmx H_inv) /H; move: (Y_0) stationary => y stationary.
  by apply: (subtract (- 1%:M) stationary 1%:M); mxring.
have slope : UU DeltaS *m z = Y_0.
  have /(congr1 (mulmx N^T)) := mulKVmx inv Y_0; rewrite -/z mulmxA mulmxDr.
  rewrite -[X in _ *m X + _]K_psd.1 -trmx_mul null trmx0 add0r N_sym (projector_fixes null).
  by rewrite shortest => zero; rewrite -[RHS](mulKVmx inv) -/z mulmxDl zero addr0.
have near_inv := pd_invertible (pd_add K_psd (pd_scalar u gamma_gt0)).
rewrite scalemx1; set near := - (invmx (_ + gamma%:M) *m _).
have close : \sum_j (near - Y_0) j 0 ^+ 2 <= gamma ^+ 2 * \sum_j z j 0 ^+ 2.
  apply: shift_error K_psd gamma_gt0 _; rewrite slope mulmxBr mulmxN (mulKVmx near_inv).
  by rewrite mulmxDl -opprD addrA [X in X + _]addrC stationary add0r mul_scalar_mx scaleNr.
do 6!(split; first by [|exact: D_inv]).
split; first exact: interior_residual.
split; first exact: unique_fit_iff.
split; first by rewrite interior_laplacian addrC.
split=> //; split=> [|i]; rewrite subr_ge0; first exact: close.
apply: le_trans close; rewrite -mulmxBr opp_col_mx add_col_mx subrr -smoothed_interior.
exact: smoothed_square.
Qed.

(** * Entrywise powers of W *)

Definition is_kernel (X : 'M[R]_(l + u)) := [/\ psd X, is_nonnegative X & forall i, 0 < X i i].

Lemma W_is_kernel : psd W -> is_kernel W.
Proof.
move=> W_psd; split=> // [|i]; first exact: W_nonnegative.
rewrite lt0r W_nonnegative andbT; apply: contraTneq (degree_positive i) => zero.
by rewrite big1 ?ltxx // => j _; apply: diagonal_eq0.
Qed.

Lemma hadamard_kernel X Y : is_kernel X -> is_kernel Y -> is_kernel (hadamard X Y).
Proof.
move=> [X_psd X_ge0 X_loops] [Y_psd Y_ge0 Y_loops].
by split=> [|i j|i]; rewrite ?mxE ?mulr_ge0 ?mulr_gt0 //; apply: hadamard_psd.
Qed.

Lemma unique_on_kernel X : is_kernel X -> pd G ->
  invertible (row_sums X) /\ pd (UU ((row_sums X - X) *m (invmx (row_sums X) *m X)) + G).
Proof.
move=> [X_psd X_ge0 loops] G_pd.
have degrees i : 0 < \sum_j X i j by rewrite (bigD1 i) //= ltr_wpDr ?sumr_ge0.
pose other := @Graph R l u X Y_L G X_psd.1 X_ge0 degrees.
exact: conj (@D_inv other) (@H_pd other X_psd (or_introl G_pd)).
Qed.

Theorem every_bandwidth_holds : every_bandwidth.
Proof.
move=> [/W_is_kernel first G_pd]; have second := hadamard_kernel first first.
have [D_1 H_1] := unique_on_kernel first G_pd; have [D_2 H_2] := unique_on_kernel second G_pd.
have third := unique_on_kernel (hadamard_kernel second first) G_pd.
exact: (conj D_1 (conj H_1 (conj D_2 (conj H_2 third)))).
Qed.

End OnAGraph.
