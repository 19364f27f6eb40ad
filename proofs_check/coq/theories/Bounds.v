(** Proofs of Further.v: the rate of the limit, and the inequalities behind `jhf.verify`. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import Renamed MatrixRing Vocabulary Forms Paper Statements Further.
From JHF Require Import Laplacian Minimizer Averages.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section OnAGraph.
Context {g : graph}.

Theorem smoothing_contracts_holds : smoothing_contracts.
Proof.
move=> x i; have [j [k /andP[lower upper]]] := average_within x S_stochastic i.
have [ge0|/ltW le0] := lerP 0 ((S *m x) i 0).
  by exists k; rewrite ger0_norm // (le_trans upper) ?ler_norm.
by exists j; rewrite ler0_norm // ler_normr lerN2 lower orbT.
Qed.

Lemma smoothed_square (x : 'cV_u) i : (rsubmx S *m x) i 0 ^+ 2 <= \sum_j x j 0 ^+ 2.
Proof.
have -> : rsubmx S *m x = S *m col_mx 0 x by rewrite -[S in RHS]hsubmxK mul_row_col mulmx0 add0r.
have [j smaller] := smoothing_contracts_holds (col_mx 0 x) i.
apply: (@le_trans _ _ (`|col_mx 0 x j 0| ^+ 2)).
  by rewrite -[X in X <= _]real_normK ?num_real // ler_sqr ?nnegrE.
rewrite real_normK ?num_real //.
case: (split_ordP j) => k ->; rewrite ?col_mxEu ?col_mxEd.
  by rewrite mxE expr0n sumr_ge0 // => m _; apply: sqr_ge0.
by rewrite (bigD1 k) //= lerDl sumr_ge0 // => m _; apply: sqr_ge0.
Qed.

Theorem limit_rate_holds : limit_rate.
Proof.
move=> gamma [W_psd gamma_gt0 penalty] i; set b := UL DeltaS *m Y_L.
have G_pd : pd G by rewrite penalty; apply: pd_scalar.
have length (a : R) (x : 'cV_u) : form (x^T *m a%:M *m x) 1%:M 1%:M = a * \sum_j x j 0 ^+ 2.
  rewrite form_congruence mulmx1 -diag_const_mx form_diag mulr_sumr.
  by apply: eq_bigr => j _; rewrite mxE.
have response : \sum_j Y_hat_U j 0 ^+ 2 <= (\sum_j b j 0 ^+ 2) / gamma ^+ 2.
  have := (response_bound W_psd G_pd).2 1%:M; rewrite -/b form_add form_opp subr_ge0 mulmxA.
  rewrite penalty invmx_scalar !length -ler_pdivlMl // mulrA -invfM -expr2.
  by rewrite mulrC.
by apply: le_trans response; rewrite -entry_opp -entry_add distance_to_limit smoothed_square.
Qed.

Theorem interior_is_z_matrix_holds : interior_is_z_matrix.
Proof. exact: conj Delta_UU_psd.1 Delta_UU_off_diagonal. Qed.

(** The difference is a sum of −Z_ij v_i v_j (x_i/v_i − x_j/v_j)² over the pairs. *)
Theorem diagonal_minorant_holds : diagonal_minorant.
Proof.
move=> Z v sym off_diagonal v_gt0 x; rewrite -subr_ge0 form_entries -sumrB.
under eq_bigr do rewrite [(Z *m v) _ _]mxE mulr_suml mulr_sumr -sumrB.
apply: sum_symmetrized_ge0 => i j; rewrite (symmetric_entry i j sym).
have pair (z a b p q : R) : p != 0 -> q != 0 ->
    a * z * b - a ^+ 2 * (z * q / p) + (b * z * a - b ^+ 2 * (z * p / q)) =
    - z * (p * q) * (a / p - b / q) ^+ 2.
  by move=> p0 q0; field; rewrite p0 q0.
rewrite pair ?lt0r_neq0 //; have [->|/off_diagonal le0] := eqVneq i j.
  by rewrite subrr expr0n mulr0.
by rewrite mulr_ge0 ?sqr_ge0 // mulr_ge0 ?oppr_ge0 // ltW // mulr_gt0.
Qed.

(** Where x/v is least, (Zx)_k is at most (x_k/v_k)(Zv)_k. *)
Lemma monotone_by (Z : 'M[R]_u) (v x : 'cV_u) :
  is_z_matrix Z -> is_positive v -> is_positive (Z *m v) ->
  (forall i, 0 <= (Z *m x) i 0) -> forall i, 0 <= x i 0.
Proof.
move=> off_diagonal v_gt0 Zv_gt0 image_ge0 i.
have [k _ least] := @arg_minP _ _ _ i predT (fun j => x j 0 / v j 0) isT.
have inverse_gt0 : 0 < (v i 0)^-1 by rewrite invr_gt0.
rewrite -(pmulr_lge0 _ inverse_gt0); apply: le_trans (least i isT).
rewrite -(pmulr_lge0 _ (Zv_gt0 k)); apply: le_trans (image_ge0 k) _.
rewrite !mxE mulr_sumr; apply: ler_sum => j _; rewrite mulrCA.
have [<-|/off_diagonal le0] := eqVneq k j; first by rewrite divfK // lt0r_neq0.
by rewrite ler_wnM2l // mulrC -ler_pdivlMl // [_^-1 * _]mulrC least.
Qed.

Theorem comparison_principle_holds : comparison_principle.
Proof.
move=> Z v e r [z_matrix v_gt0 Zv_gt0 above solves].
have monotone x := @monotone_by Z v x z_matrix v_gt0 Zv_gt0.
split=> [|i].
  apply: injective_invertible => x null; apply/colP => i; apply/eqP.
  rewrite mxE eq_le -oppr_ge0 -entry_opp !monotone // => j; first by rewrite null mxE.
  by rewrite mulmxN null oppr0 mxE.
have bounded (s : 'cV_u) : (forall j, - (Z *m s) j 0 <= `|r j 0|) -> - s i 0 <= v i 0.
  move=> small; rewrite -subr_ge0 opprK -(entry_add v s).
  apply: monotone => j.
  by rewrite mulmxDr entry_add -[X in _ + X]opprK subr_ge0 (le_trans (small j)).
rewrite ler_norml lerNl bounded => [|j]; last by rewrite solves -normrN ler_norm.
rewrite -[e i 0]opprK -entry_opp bounded // => j.
by rewrite mulmxN entry_opp opprK solves ler_norm.
Qed.

(** For μ < 1, Δ(S − μI) is the product in the pencil of W − μD and Δ. For μ ≥ 1, Δ is 0. *)
Lemma DeltaS_above mu : psd (W - mu *: D) -> psd (DeltaS - mu *: Delta).
Proof.
move=> shifted_psd.
have sum : W - mu *: D + Delta = (1 - mu) *: D by rewrite addrAC W_plus_Delta scalerBl scale1r.
have -> : DeltaS - mu *: Delta = Delta *m (S - mu%:M) by rewrite mulmxBr mul_mx_scalar.
have [below|above] := ltrP mu 1.
  have gap : 0 < 1 - mu by rewrite subr_gt0.
  have /(pencil_psd shifted_psd prop_7_holds sum) [] :
      (1 - mu) *: D *m ((1 - mu)^-1 *: (S - mu%:M)) = W - mu *: D.
    by rewrite -scalemxAl -scalemxAr scalerKV ?lt0r_neq0 // mulmxBr D_times_S mul_mx_scalar.
  rewrite -scalemxAr linearZ /= => /(scalerI (invr_neq0 (lt0r_neq0 gap))) sym ge0.
  by split=> // x; have := ge0 x; rewrite form_scale pmulr_rge0 ?invr_gt0.
have null (x : 'cV_(l + u)) : Delta *m x = 0.
  apply: (psd_add_eq0 shifted_psd prop_7_holds _).2; apply/eqP.
  rewrite eq_le (psd_add shifted_psd prop_7_holds).2 andbT sum form_scale.
  by rewrite mulr_le0_ge0 ?subr_le0 ?(pd_psd D_pd).2.
have -> : Delta = 0.
  apply/matrixP => i j; have /colP/(_ i) := null (delta_mx j 0).
  by rewrite -colE mxE => ->; rewrite !mxE.
by rewrite mul0mx; split=> [|x]; rewrite ?trmx0 // form_null ?mul0mx.
Qed.

Lemma DeltaS_below : psd (Delta - DeltaS).
Proof.
generalize (psd_congruence Delta (psd_inverse (pd_psd D_pd))); rewrite prop_7_holds.1; congr psd.
by rewrite -mulmxA {2}/Delta mulmxBr (mulVmx D_inv) mulmxBr mulmx1.
Qed.

Theorem sandwich_holds : sandwich.
Proof.
move=> mu /DeltaS_above above; split; [by [] | exact: DeltaS_below |].
have := psd_UU above; congr psd; rewrite /H [_ + G in X in _ = _ - X]addrC addrKA.
by move: DeltaS Delta => K L; apply/matrixP => i j; rewrite !mxE.
Qed.

(** W − μD is the signless Laplacian of the graph without its loops, plus a diagonal matrix. *)
Theorem dominance_holds : dominance.
Proof.
move=> mu dominant; pose N := \matrix_(i, j) (if j != i then @W g i j else 0).
have N_sym : N^T = N by apply/matrixP => i j; rewrite !mxE eq_sym (symmetric_entry i j W_symmetric).
have N_ge0 : is_nonnegative N by move=> i j; rewrite mxE; case: ifP; rewrite ?W_nonnegative.
have N_sums i : \sum_j N i j = \sum_(j | j != i) W i j.
  by rewrite [RHS]big_mkcond; apply: eq_bigr => j _; rewrite mxE.
have /psd_diag : forall i, 0 <= (\row_k (W k k - \sum_j N k j - mu * D k k)) 0 i.
  by move=> i; rewrite mxE N_sums subr_ge0.
move=> /(psd_add (signless_laplacian_psd N_sym N_ge0)); congr psd; apply/matrixP => i j.
rewrite !mxE eqxx; have [<-|_] := eqVneq i j; last by rewrite !mulr0n mulr0 subr0 addr0 add0r.
by rewrite /= !mulr1n addr0 addrA [_ + (_ - _)]addrC subrK.
Qed.

Theorem unconditional_bound_holds : unconditional_bound.
Proof.
have signless := signless_laplacian_psd (@W_symmetric g) (@W_nonnegative g).
have shifted : psd (W - (-1) *: D) by rewrite scaleN1r opprK addrC.
have := psd_add (DeltaS_above shifted) signless.
rewrite /unconditional_bound scaleN1r mulr2n -/D; congr psd.
by rewrite /Delta; mxring.
Qed.

Theorem energy_bound_holds : energy_bound.
Proof.
move=> K b e r [[_ /(_ e)] + b_gt0 solves]; rewrite form_add form_opp subr_ge0 form_diag.
under eq_bigr do rewrite mxE; move=> lower; rewrite lower /=.
rewrite -(lerD2r (\sum_i b i 0 * e i 0 ^+ 2)); apply: le_trans (lerD (lexx _) lower) _.
rewrite form_dot solves -!big_split /=; apply: ler_sum => i _; rewrite -subr_ge0.
have square (p x y : R) : p != 0 ->
    y ^+ 2 / p + p * x ^+ 2 - (x * y + x * y) = (y - p * x) ^+ 2 / p.
  by move=> p0; field.
by rewrite square ?lt0r_neq0 // divr_ge0 ?sqr_ge0 // ltW.
Qed.

End OnAGraph.
