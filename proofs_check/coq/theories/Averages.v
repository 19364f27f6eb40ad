(** What letters cannot say: components, signs of entries, and the maximum principle. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import Renamed MatrixRing Vocabulary Forms Paper Statements Laplacian Components.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Signs.
Variable F : realFieldType.

(** A definite matrix with no positive entry off its diagonal has a nonnegative inverse:
    the negative part of x would have a form of at most 0. *)
Lemma monotone n p (Z : 'M[F]_n) (X : 'M_(n, p)) :
  pd Z -> (forall i j, i != j -> Z i j <= 0) -> is_nonnegative (Z *m X) -> is_nonnegative X.
Proof.
move=> Z_pd off_diagonal image_ge0 i k.
pose low : 'cV_n := \col_j (if X j k < 0 then X j k else 0).
have low_le0 j : low j 0 <= 0 by rewrite mxE; case: ifP => // /ltW.
suff /colP/(_ i) : low = 0 by rewrite !mxE; case: ltrP => // + zero; rewrite zero ltxx.
apply: (pd_form_eq0 Z_pd); apply/eqP; rewrite eq_le (pd_psd Z_pd).2 andbT form_dot.
rewrite -oppr_ge0 -sumrN; apply: sumr_ge0 => j _; rewrite oppr_ge0.
have [negative|ge0] := ltrP (X j k) 0; last first.
  by rewrite mxE ltNge ge0 mul0r.
apply: mulr_le0_ge0 (low_le0 j) (le_trans (image_ge0 j k) _); rewrite !mxE.
apply: ler_sum => m _; have [<-|/off_diagonal le0] := eqVneq j m; first by rewrite mxE negative.
by apply: ler_wnM2l => //; rewrite mxE; case: ltrP.
Qed.

Lemma row_sums_ones m n (A : 'M[F]_(m, n)) :
  row_sums A *m (const_mx 1 : 'cV_m) = A *m const_mx 1.
Proof.
apply/colP => i; rewrite mul_diag_mx !mxE mulr1.
by apply: eq_bigr => j _; rewrite mxE mulr1.
Qed.

Lemma stochastic_by_ones m n (A : 'M[F]_(m, n)) :
  is_nonnegative A -> A *m (const_mx 1 : 'cV_n) = const_mx 1 -> is_stochastic A.
Proof.
move=> ge0 /colP sums; split=> // i; have := sums i; rewrite !mxE => <-.
by apply: eq_bigr => j _; rewrite mxE mulr1.
Qed.

Lemma average_below m n (A : 'M[F]_(m, n)) (y : 'cV_n) i :
  is_stochastic A -> exists j, (A *m y) i 0 <= y j 0.
Proof.
move=> [ge0 /(_ i) total]; have [first _|empty] := pickP (@predT 'I_n); last first.
  by move: total; rewrite big_pred0 // => /esym/eqP; rewrite oner_eq0.
have [j _ greatest] := @arg_maxP _ _ _ first predT (fun j => y j 0) isT.
exists j; rewrite mxE -[y j 0]mul1r -total mulr_suml.
by apply: ler_sum => k _; apply: ler_wpM2l (greatest k isT).
Qed.

Lemma average_within m n (A : 'M[F]_(m, n)) (y : 'cV_n) : is_stochastic A -> within (A *m y) y.
Proof.
move=> stochastic i; have [k upper] := average_below y i stochastic.
have [j] := average_below (- y) i stochastic; rewrite mulmxN !entry_opp lerN2 => lower.
by exists j, k; rewrite lower.
Qed.

End Signs.

Section OnAGraph.
Context {g : graph}.

(** * Condition (8) *)

Lemma has_a_label :
  no_row_is_zero (lsubmx (components W)) <-> forall i, exists label, joined W i (lshift u label).
Proof.
by split=> reach i; have [label path] := reach i; exists label; move: path;
  rewrite mxE components_neq0.
Qed.

Lemma labels_reach_all : pd (UU Delta) <-> no_row_is_zero (lsubmx (components W)).
Proof.
have null := laplacian_null (@W_symmetric g) (@W_nonnegative g).
apply: iff_trans (pd_UU_iff prop_7_holds) (iff_trans _ (iff_sym has_a_label)).
split=> [inj i|reach x top /(psd_form_eq0 prop_7_holds)/null constant].
  apply/existsP; apply: contraT => /existsPn stranded.
  suff /colP/(_ i)/eqP : col i (components (@W g)) = 0 by rewrite !mxE connect0 oner_eq0.
  apply: inj; first by apply/colP => j; rewrite !mxE joined_sym (negPf (stranded j)).
  by apply/form_null/null => j k path; rewrite ![col _ _ _ _]mxE (components_row _ path).
apply/colP => i; have [label /constant->] := reach i.
by move/colP/(_ label): top; rewrite !mxE.
Qed.

Lemma components_count :
  no_row_is_zero (lsubmx (components W)) -> 0 <= l%:R - component_count W.
Proof.
move=> /has_a_label reach; rewrite subr_ge0 ler_nat -[X in (_ <= X)%N]card_ord.
apply: leq_trans (leq_image_card (fun label => root (adjacent W) (lshift u label)) _).
apply/subset_leq_card/subsetP => i /andP[/eqP is_root _].
have [label /(rootP (joined_sym _))] := reach i.
by rewrite is_root => ->; apply/imageP; exists label.
Qed.

Lemma labels_touch_all : pd D_tilde_UL -> pd (UU Delta).
Proof. by rewrite Delta_UU_split; apply: pd_add inner_laplacian_psd. Qed.

Theorem eq_8_holds : eq_8.
Proof.
by red; generalize condition_8, labels_reach_all, components_count, labels_touch_all; tauto.
Qed.

(** * Harmonic functions are averages *)

Lemma Delta_UU_off_diagonal i j : i != j -> UU Delta i j <= 0.
Proof. by move=> /negPf differ; rewrite !mxE eq_rshift differ sub0r oppr_le0 W_nonnegative. Qed.

Lemma Delta_UU_ones : UU Delta *m (const_mx 1 : 'cV_u) = D_tilde_UL *m const_mx 1.
Proof. by rewrite Delta_UU_split mulmxDl mulmxBl [D_tilde_UU *m _]row_sums_ones subrr add0r. Qed.

Lemma solution_stochastic p (B : 'M_(u, p)) :
  pd (UU Delta) -> is_nonnegative B -> B *m const_mx 1 = D_tilde_UL *m (const_mx 1 : 'cV_u) ->
  is_stochastic (invmx (1%:M - UU S) *m (invmx (UU D) *m B)).
Proof.
move=> Delta_pd B_ge0 B_ones; have Delta_inv := pd_invertible Delta_pd.
apply: stochastic_by_ones.
  by apply: (monotone Delta_pd Delta_UU_off_diagonal); rewrite Delta_solves.
by apply: (cancel_left Delta_inv); rewrite mulmxA Delta_solves // Delta_UU_ones.
Qed.

Theorem maximum_principle_holds : maximum_principle.
Proof.
move=> Delta_pd; have stochastic : is_stochastic extension_UL.
  rewrite /extension_UL S_UL; apply: solution_stochastic Delta_pd _ (esym (row_sums_ones _)).
  by move=> i j; rewrite !mxE W_nonnegative.
split; first exact: D_inv.
split; first exact/complement_inv/pd_invertible.
split; first exact: stochastic.
move=> i; case: (split_ordP i) => k ->; rewrite /f_clamped ?col_mxEu ?col_mxEd.
  by exists k, k; rewrite lexx.
exact: average_within.
Qed.

(** Taking absolute values can only raise the form of W, which stays below that of D. *)
Lemma walk_is_absorbed : pd (UU Delta) -> radius_below_one (UU S).
Proof.
move=> Delta_pd a b eigen; have W_sym := trmx_UU (@W_symmetric g).
rewrite (eigenvalue_real W_sym D_UU_pd D_times_S_UU eigen) expr0n addr0.
have [x nonzero ratio] := eigenvalue_rayleigh W_sym D_UU_pd D_times_S_UU eigen.
have mass := (@D_UU_pd g).2 _ nonzero; pose y := \col_i `|x i 0|.
have y_nonzero : y != 0.
  apply: contraNneq nonzero => /colP zero; apply/eqP/colP => i.
  by move: (zero i); rewrite !mxE => /normr0_eq0.
have same_mass : form (UU D) y y = form (UU D) x x.
  rewrite /D /row_sums -[\row__ _]hsubmxK diag_mx_row block_mxKdr !form_diag.
  by apply: eq_bigr => i _; rewrite [y i 0]mxE real_normK ?num_real.
have raised : `|form (UU W) x x| <= form (UU W) y y.
  rewrite !form_entries; do 2![apply: le_trans (ler_norm_sum _ _ _) _; apply: ler_sum => ? _].
  by rewrite !normrM !mxE (ger0_norm (W_nonnegative _ _)).
rewrite -real_normK ?num_real // expr_lt1 // -(gtr_pMl _ mass).
rewrite -{1}(gtr0_norm mass) -normrM -ratio.
by apply: le_lt_trans raised _; rewrite -same_mass -W_plus_Delta_UU form_add ltrDl Delta_pd.2.
Qed.

Theorem eq_23_holds : eq_23.
Proof.
move=> Delta_pd; have inv := complement_inv (pd_invertible Delta_pd).
have absorbed : invmx (UU D) *m D_tilde_UL *m dsubmx ones = (1%:M - UU S) *m dsubmx ones.
  have -> : dsubmx ones = const_mx 1 by apply/colP => i; rewrite !mxE.
  by rewrite -mulmxA -Delta_UU_ones -D_times_complement -mulmxA (mulKmx D_UU_inv).
have recursion : P = invmx (UU D) *m D_tilde_UL + UU S *m P.
  have step : (1%:M - UU S) *m P = invmx (UU D) *m D_tilde_UL := mulKVmx inv _.
  by apply: (subtract 1%:M step 1%:M); mxring.
have stochastic : is_stochastic P.
  apply: solution_stochastic Delta_pd _ erefl => i j.
  by rewrite !mxE mulrn_wge0 // sumr_ge0 // => k _; rewrite !mxE W_nonnegative.
by generalize D_inv, D_UU_inv, (walk_is_absorbed Delta_pd); tauto.
Qed.

Lemma S_stochastic : is_stochastic S.
Proof.
apply: stochastic_by_ones; last by rewrite -mulmxA -row_sums_ones (mulKmx D_inv).
apply: (monotone D_pd); last by rewrite D_times_S; apply: W_nonnegative.
by move=> i j /negPf differ; rewrite mxE differ.
Qed.

End OnAGraph.
