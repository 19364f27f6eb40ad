(** Identities and bounds on single entries, and Section 4.1's weak and strong graphs. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import Renamed MatrixRing Vocabulary Forms Paper Statements.
From JHF Require Import Laplacian Components Averages Offsets.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section OnAGraph.
Context {g : graph}.

Lemma divided_entry p (X : 'M_(l + u, p)) i j : (invmx D *m X) i j = (\sum_k W i k)^-1 * X i j.
Proof.
rewrite -[X in RHS](mulKVmx D_inv); move: (invmx D *m X) => Y.
by rewrite mul_diag_mx !mxE mulKf // lt0r_neq0 ?degree_positive.
Qed.

Theorem weights_from_smoother_holds : weights_from_smoother.
Proof.
move=> unit i j; rewrite D_inv /S !divided_entry (unit i i).1 mulr1.
have nonzero := invr_neq0 (lt0r_neq0 (degree_positive i)).
by rewrite nonzero mulrAC (mulfV nonzero) mul1r.
Qed.

Theorem diagonal_dominance_holds : diagonal_dominance.
Proof.
split=> [|i]; first by rewrite prop_7_holds.1.
have diagonal : Delta i i = \sum_(j | j != i) W i j.
  by rewrite !mxE eqxx mulr1n (bigD1 i) //= addrC addKr.
rewrite (bigD1 i) //= mulr_natl mulr2n mxE diagonal ger0_norm; last first.
  by apply: sumr_ge0 => j _; apply: W_nonnegative.
congr (_ + _); apply: eq_bigr => j /negPf differ.
by rewrite !mxE eq_sym differ sub0r normrN ger0_norm ?W_nonnegative.
Qed.

Theorem eq_32_holds : eq_32.
Proof.
move=> y h gamma r penalty _; rewrite /objective -/r col_mxKd trace_mx11.
rewrite entry_add [X in X + _ = _]entry_add -!/(form _ _ _); move: r => r.
congr (_ + _ + _).
- rewrite form_entries; apply: eq_bigr => i _; apply: eq_bigr => j _.
  by rewrite mulrAC mulrC.
- have two : 2%:R != 0 :> R by rewrite pnatr_eq0.
  have /(edge_sum W_symmetric h) : (-1 : R) ^+ 2 = 1 by rewrite sqrrN expr1n.
  rewrite scaleN1r -[X in X = _ -> _]mulr_natl mul1r => /(canRL (mulKf two)) ->; congr (_ * _).
  by apply: eq_bigr => i _; apply: eq_bigr => j _; rewrite mulN1r.
- rewrite penalty -diag_const_mx form_diag mulr_sumr.
  by apply: eq_bigr => i _; rewrite mxE.
Qed.

(** The form is at most 0 on the constant vector. *)
Theorem remark_6_holds : remark_6.
Proof.
move=> i; set s := UL S *m _ => largest; split; first exact: D_inv.
pose one : 'cV[@R g]_(@u g) := const_mx 1.
have nonzero : one != 0 by apply/eqP => /colP/(_ i)/eqP; rewrite !mxE oner_eq0.
have leak : UU D *m s = (UU D - UU W) *m one.
  rewrite -Delta_UU Delta_UU_ones row_sums_ones /s S_UL -mulmxA (mulKVmx D_UU_inv).
  by congr (_ *m _); apply/colP => j; rewrite !mxE.
move: s largest leak => s largest leak [_ /(_ one nonzero)]; apply/negP; rewrite -leNgt form_dot.
rewrite scalerBl scale1r addrAC mulmxBl -leak -scalemxAl D_UU_degrees !mul_diag_mx.
rewrite -oppr_ge0 -sumrN; apply: sumr_ge0 => j _; rewrite !mxE mul1r mulr1 opprB mulrC -mulrBr.
by rewrite mulr_ge0 ?largest // ltW ?degree_positive.
Qed.

(** * The weak and strong graphs *)

Lemma ones_entry i j : (ones *m ones^T) i j = 1.
Proof. by rewrite mxE big_ord1 !mxE mulr1. Qed.

Section Split.
Variable epsilon : R.
Let n : R := (l + u)%:R.
Let cut := epsilon * n^-1.
Let strong := positive_part (W - cut *: (ones *m ones^T)).
Let weak := W - strong.
Hypotheses (unit : has_unit_scale W) (n_gt0 : 0 < n) (gt0 : 0 < epsilon) (lt1 : epsilon < 1).

Let cut_gt0 : 0 < cut. Proof. exact: divr_gt0. Qed.

Lemma cuts_total : \sum_(j < l + u) cut = epsilon.
Proof. by rewrite sumr_const card_ord -mulr_natr divfK // lt0r_neq0. Qed.

Lemma cut_lt_loop i : cut < W i i.
Proof.
rewrite (unit i i).1; apply: le_lt_trans lt1.
by rewrite -cuts_total (bigD1 i) //= lerDl sumr_ge0 // => j _; apply: ltW.
Qed.

Lemma strong_entry i j : strong i j = if cut < W i j then W i j - cut else 0.
Proof.
rewrite mxE entry_add entry_opp [X in _ - X]mxE ones_entry mulr1 -(subr_gt0 cut).
by case: (lerP (W i j - cut) 0).
Qed.

Lemma weak_entry i j : weak i j = if cut < W i j then cut else W i j.
Proof.
by rewrite entry_add entry_opp strong_entry; case: ifP; rewrite ?subr0 // opprB addrC subrK.
Qed.

Lemma loops_make_degrees (N : 'M[R]_(l + u)) :
  is_nonnegative N -> (forall i, 0 < N i i) -> invertible (row_sums N).
Proof.
move=> ge0 loops; apply/pd_invertible/(degrees_pd_iff ge0)/(no_row_is_zero_iff ge0) => i.
by exists i; apply: lt0r_neq0.
Qed.

Lemma weak_degrees_inv : invertible (row_sums weak).
Proof.
apply: loops_make_degrees => [i j|i]; rewrite weak_entry ?cut_lt_loop //.
by case: ifP => _; [apply: ltW | apply: W_nonnegative].
Qed.

Lemma strong_degrees_inv : invertible (row_sums strong).
Proof.
apply: loops_make_degrees => [i j|i]; rewrite strong_entry ?cut_lt_loop ?subr_gt0 ?cut_lt_loop //.
by case: ifP => // /ltW; rewrite subr_ge0.
Qed.

Lemma mixture (Q := invmx D *m row_sums weak) :
  S = Q *m (invmx (row_sums weak) *m weak) + (1%:M - Q) *m (invmx (row_sums strong) *m strong).
Proof.
have -> : 1%:M - Q = invmx D *m row_sums strong.
  rewrite -(mulVmx D_inv) -mulmxBr -linearB /=; congr (_ *m diag_mx _); apply/rowP => i.
  rewrite 5!mxE -sumrB; apply: eq_bigr => j _.
  by rewrite entry_add entry_opp opprB addrC subrK.
rewrite -!mulmxA (mulKVmx weak_degrees_inv) (mulKVmx strong_degrees_inv) -mulmxDr.
by rewrite subrK.
Qed.

Lemma weak_share : is_nonnegative (epsilon *: 1%:M - invmx D *m row_sums weak).
Proof.
move=> i j; rewrite entry_add entry_opp divided_entry !mxE.
case: (i == j); last by rewrite !mulr0n !mulr0 subr0.
have degree : 1 <= \sum_k W i k.
  by rewrite (bigD1 i) //= (unit i i).1 lerDl sumr_ge0 // => k _; apply: W_nonnegative.
rewrite !mulr1n mulr1 subr_ge0 ler_pdivrMl ?degree_positive //.
apply: (@le_trans _ _ epsilon); last by rewrite ler_pMl.
by rewrite -cuts_total; apply: ler_sum => k _; rewrite weak_entry; case: ltrP.
Qed.

(** Across clusters each weight is at most the cut, and the loop outweighs all of them. *)
Lemma smoothing_keeps_signs (F := 2%:R *: components strong - ones *m ones^T) : signs (S *m F) = F.
Proof.
have F_entry i k : F i k = (-1) ^+ (~~ joined strong i k).
  rewrite entry_add entry_opp ones_entry 2!mxE.
  by case: (joined _ _ _); rewrite /= ?mulr0 ?sub0r // mulr1 mulr2n addrK.
move: F F_entry => F F_entry; apply/matrixP => i k; rewrite mxE -mulmxA divided_entry.
rewrite sgrM sgrV (gtr0_sg (degree_positive _)) mul1r.
suff /gtr0_sg : 0 < F i k * (W *m F) i k.
  by rewrite sgrM F_entry sgrX sgrN1 => /(canRL (signrMK _)); rewrite mulr1.
have square : F i k * F i k = 1 by rewrite -expr2 F_entry sqrr_sign.
have term j : 0 <= F i k * (W i j * F j k) + cut.
  have [heavy|light] := ltrP cut (W i j).
    have /edge_joins path : strong i j != 0 by rewrite strong_entry heavy subr_eq0 gt_eqF.
    rewrite [F j k]F_entry -(same_connect (joined_sym _) path) -F_entry mulrCA square mulr1.
    by rewrite addr_ge0 ?W_nonnegative // ltW.
  rewrite mulrCA !F_entry -signr_addb; case: (_ (+) _); first by rewrite mulrN1 addrC subr_ge0.
  by rewrite mulr1 addr_ge0 ?W_nonnegative // ltW.
rewrite -(ltrDl epsilon) -{2}cuts_total mxE mulr_sumr addrC -big_split (bigD1 i) //=.
rewrite (unit i i).1 mul1r square ltr_wpDr ?sumr_ge0 //.
by rewrite ltr_wpDr // ltW.
Qed.

End Split.

Theorem weak_strong_mixture_holds : weak_strong_mixture.
Proof.
move=> epsilon; cbv zeta => -[gt0]; rewrite subr_gt0 => lt1 unit n_gt0.
split; first exact: D_inv.
split; first exact: lt0r_neq0.
split; first exact: weak_degrees_inv.
split; first exact: strong_degrees_inv.
by split; [apply: mixture | apply: weak_share].
Qed.

Theorem weak_strong_signs_holds : weak_strong_signs.
Proof.
move=> epsilon; cbv zeta => -[gt0]; rewrite subr_gt0 mul1r => below_half unit n_gt0.
split; first exact: D_inv.
split; first exact: lt0r_neq0.
apply: smoothing_keeps_signs => //; apply: lt_trans below_half _.
by rewrite invf_lt1 ?ltr0n ?ltr1n.
Qed.

End OnAGraph.
