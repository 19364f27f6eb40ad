(** The checker's equations are those of the paper's `f_clamped` and `f`.

    The graph g is any one whose place i is the claim's vertex `name i`.

    spread X v    the entry of the column X at the vertex v, and 0 where no label reaches *)

From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint zmodp matrix ssrZ zify ring.
From JHF Require Import Tables Claim Meaning Checker Sums Potentials.
From JHF Require Import MatrixRing Vocabulary Forms Paper Laplacian.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section OnAGraph.
Context {g : graph}.
Variables (c : claim) (name : 'I_(l + u) -> Z) (labels : Z -> Z).
Local Notation of_Z := (@of_Z R).
Local Notation n := (order c).
Local Notation links := (neighbors c).
Local Notation reached := (is_reached c).
Local Notation terms := (terms c links reached).
Local Notation source := (source c links reached labels).
Local Notation keys := (range (unknowns c)).
Local Notation unit := (of_Z (Zpos (weight_unit c))).
Implicit Types (X Y : 'cV[R]_(l + u)) (x : Z -> R).

Record is_named : Prop := {
  name_injective : injective name;
  name_below : forall i, is_below n (name i);
  name_reached : forall i, reached (name i);
  name_labeled : forall i, is_labeled c (name i) = (i < l)%N;
  name_onto : forall v, is_below n v -> reached v || is_labeled c v -> exists i, v = name i;
  name_links : forall i x, dot (links (name i)) x = unit * \sum_j W i j * x (name j);
  name_labels : forall i, Y_L i 0 = value R c (labels (name (lshift u i)));
  name_penalty : G = (penalty R c)%:M
}.
Hypothesis named : is_named.

Definition spread X v := \sum_(i | name i == v) X i 0.

Lemma spread_name X i : spread X (name i) = X i 0.
Proof. by rewrite /spread (big_pred1 i) // => j; apply: inj_eq (name_injective named) _ _. Qed.

Variant vertex_spec v : Prop :=
  | Named i of v = name i
  | Unreached of reached v = false & is_labeled c v = false & forall X, spread X v = 0.

Lemma vertexP v : is_below n v -> vertex_spec v.
Proof.
move=> /(name_onto named); case: (boolP (_ || _)) => [_ /(_ isT)[i]|]; first exact: Named.
move=> /norP[/negPf far /negPf unlabeled] _; apply: Unreached => // X.
by apply: big1 => i /eqP same; rewrite -same (name_reached named) in far.
Qed.

Lemma is_free_name i : is_free c reached (name i) = ~~ (i < l)%N.
Proof. by rewrite /is_free (name_reached named) (name_labeled named). Qed.

Lemma dot_row k x : dot (Checker.row c links reached k) x = dot (terms k) x.
Proof. by rewrite dot_without_zeros dot_merged. Qed.

Lemma dot_fixed k x : dot (fixed c k) x = unit * x k.
Proof. by rewrite dot_cons dot_nil addr0. Qed.

Lemma dot_links X x i : (forall j, x (name j) = X j 0) ->
  dot (links (name i)) x = unit * (W *m X) i 0.
Proof. by move=> same; rewrite (name_links named) mxE; under eq_bigr do rewrite same. Qed.

Lemma dot_laplacian X x i : (forall j, x (name j) = X j 0) ->
  dot (laplacian links (name i)) x = unit * (Delta *m X) i 0.
Proof.
move=> same; rewrite dot_cons dot_negated (dot_links _ same) /= same of_Z_total.
have := name_links named i (fun=> 1); rewrite /dot.
under eq_bigr do rewrite mulr1; move=> ->; under eq_bigr do rewrite mulr1.
by rewrite mulmxBl mul_diag_mx -mulrA -mulrBr !mxE.
Qed.

Lemma labeled_entry (y : 'cV[R]_l) (z : 'cV_u) (f : 'I_(l + u) -> R) :
  (forall i, y i 0 = f (lshift u i)) -> forall i : 'I_(l + u), (i < l)%N -> col_mx y z i 0 = f i.
Proof. by move=> same i; case: split_ordP => // j -> _; rewrite col_mxEu. Qed.

Lemma unlabeled_entry X (i : 'I_(l + u)) : dsubmx X = 0 -> ~~ (i < l)%N -> X i 0 = 0.
Proof. by move=> /colP zero; case: split_ordP => // j -> _; have := zero j; rewrite !mxE. Qed.

Lemma lower_rows (M : 'M[R]_(l + u)) y (z : 'cV_u) :
  dsubmx (M *m col_mx y z) = UL M *m y + UU M *m z.
Proof. by rewrite -[M in LHS]submxK mul_block_col col_mxKd. Qed.

Definition is_solved_by X := exists2 x,
  {in keys, forall k, dot (Checker.row c links reached k) x = value R c (source k)} &
  forall v, is_below n v -> x v = spread X v.

(** * The clamped fit *)

Section Clamped.
Hypothesis clamped : estimator c = Clamped.

Lemma clamped_rows X s : dsubmx (Delta *m X) = 0 ->
  (forall i : 'I_(l + u), (i < l)%N -> X i 0 = of_Z (labels (name i)) * s) ->
  {in keys, forall k, dot (terms k) (spread X) = of_Z (source k) * s}.
Proof.
move=> harmonic on_L k; rewrite mem_range /unknowns /Checker.terms /Checker.source clamped.
case/vertexP => [i ->|far -> zero]; last by rewrite /is_free far dot_fixed zero mulr0 of_Z0 mul0r.
rewrite is_free_name (name_labeled named); case: (boolP (i < l)%N) => [/on_L label|in_U].
  by rewrite dot_fixed spread_name label of_ZM mulrA.
by rewrite (dot_laplacian _ (spread_name X)) unlabeled_entry // mulr0 of_Z0 mul0r.
Qed.

Lemma clamped_solves : invertible (1%:M - UU S) -> is_solved_by f_clamped.
Proof.
move=> inv; exists (spread f_clamped) => // k listed; rewrite dot_row; apply: clamped_rows listed.
  rewrite lower_rows -D_times_complement /extension_UL -!mulmxA (mulKVmx inv) S_UL.
  by rewrite -!mulmxA (mulKVmx D_UU_inv) Delta_UL mulNmx addNr.
exact: labeled_entry (name_labels named).
Qed.

Lemma clamped_well_posed v bound :
  is_bound R (unknowns c) (Checker.row c links reached) v bound -> invertible (1%:M - UU S).
Proof.
move=> [_ null]; apply/complement_inv/injective_invertible => z harmonic; apply/colP => i.
rewrite -(col_mxEd (0 : 'cV_l)) -spread_name [RHS]mxE; apply: null => [k listed|]; last first.
  by rewrite mem_range /unknowns clamped (name_below named).
right; rewrite dot_row (@clamped_rows _ 0) ?mulr0 //.
  by rewrite lower_rows harmonic mulmx0 addr0.
by apply: labeled_entry => j; rewrite mxE mulr0.
Qed.

End Clamped.

(** * The joint fit *)

Section Joint.
Variable gamma : Z.
Hypothesis joint : estimator c = Joint gamma.

(** The unknowns f = SY and e = Y - f, for a response Y. *)
Definition state Y k :=
  if Z.leb n k then if is_labeled c (Z.sub k n) then 0 else spread (Y - S *m Y) (Z.sub k n)
  else spread (S *m Y) k.

Definition gradient Y : 'cV_(l + u) := col_mx 0 (dsubmx (DeltaS *m Y) + G *m dsubmx Y).

Lemma below_is_first v : is_below n v -> Z.leb n v = false.
Proof. by rewrite /is_below; lia. Qed.

Lemma shifted_is_second v : is_below n v -> Z.leb n (Z.add n v).
Proof. by rewrite /is_below; lia. Qed.

Lemma state_f Y i : state Y (name i) = (S *m Y) i 0.
Proof. by rewrite /state below_is_first ?(name_below named) // spread_name. Qed.

Lemma state_e Y i : state Y (Z.add n (name i)) = if (i < l)%N then 0 else (Y - S *m Y) i 0.
Proof.
rewrite /state shifted_is_second ?(name_below named) //.
by rewrite Z.add_simpl_l (name_labeled named) spread_name.
Qed.

Lemma gradient_entry Y i : unit * gradient Y i 0 =
  if (i < l)%N then 0 else unit * (DeltaS *m Y) i 0 + dot (penalized c gamma (name i)) (state Y).
Proof.
rewrite !dot_cons dot_nil [(_, _).1]/= [(_, _).2]/= [(_, _).1]/= [(_, _).2]/= state_f state_e.
case: split_ordP => j ->; first by rewrite col_mxEu mxE mulr0.
rewrite col_mxEd (name_penalty named) mul_scalar_mx /penalty joint /over.
move: (DeltaS *m Y) (S *m Y) => K fit; rewrite !mxE.
have : unit != 0 by rewrite lt0r_neq0 // of_Z_pos.
by move: (K _ _) (fit _ _) (Y _ _) unit (of_Z gamma) => *; field.
Qed.

Section Response.
Variables (Y : 'cV[R]_(l + u)) (s : R).
Hypothesis on_L : forall i : 'I_(l + u), (i < l)%N -> Y i 0 = of_Z (labels (name i)) * s.

(** W(Y - SY) = ΔSY. *)
Lemma dot_unknown_part i : dot (unknown_part c links (name i)) (state Y) =
  unit * (DeltaS *m Y) i 0 - of_Z (known_part c links labels (name i)) * s.
Proof.
have -> : DeltaS *m Y = W *m (Y - S *m Y).
  by rewrite /DeltaS /Delta mulmxBl D_times_S; move: S => T; rewrite mulmxBl mulmxBr mulmxA.
pose e j := if is_labeled c j then of_Z (labels j) * s - state Y j else state Y (Z.add n j).
rewrite -(@dot_links _ e) => [|j]; last first.
  rewrite /e (name_labeled named) state_e state_f; case: (boolP (j < l)%N) => // in_L.
  by rewrite entry_add entry_opp on_L.
rewrite of_Z_product /dot big_map mulr_suml -sumrB; apply: eq_bigr => -[j w] _.
by rewrite /e /=; case: ifP => _ /=; rewrite !of_ZE; move: (state _ _) => ?; ring.
Qed.

Lemma joint_rows v : is_below n v ->
  dot (terms v) (state Y) = of_Z (source v) * s + unit * spread (gradient Y) v /\
  dot (terms (Z.add n v)) (state Y) = of_Z (source (Z.add n v)) * s + unit * spread (gradient Y) v.
Proof.
move=> below; rewrite /Checker.terms /Checker.source joint.
rewrite shifted_is_second // below_is_first // Z.add_simpl_l.
case: (vertexP below) => [i ->|far unlabeled zero]; last first.
  rewrite /is_free far unlabeled !dot_fixed /state shifted_is_second // below_is_first //.
  by rewrite Z.add_simpl_l unlabeled !zero of_Z0 mul0r add0r.
rewrite is_free_name (name_reached named) (name_labeled named) spread_name gradient_entry.
have laplace := dot_laplacian i (state_f Y); rewrite mulmxA -/DeltaS in laplace.
case: (boolP (i < l)%N) => [in_L|_]; rewrite [~~ _]/= !dot_cat laplace.
  by rewrite dot_negated dot_unknown_part dot_fixed state_e in_L subKr of_Z0 mul0r mulr0 !addr0.
by rewrite dot_unknown_part of_Z0 of_ZN mul0r add0r mulNr addrCA addrA.
Qed.

End Response.

Lemma joint_keys : perm_eq keys (range n ++ map (Z.add n) (range n)).
Proof. by rewrite /unknowns joint range_double. Qed.

Lemma gradientE y z : gradient (col_mx y z) = col_mx 0 (UL DeltaS *m y + H *m z).
Proof. by rewrite /gradient lower_rows col_mxKd -addrA -mulmxDl. Qed.

Lemma joint_solves : pd H -> is_solved_by f.
Proof.
move=> /pd_invertible inv; exists (state (col_mx Y_L Y_hat_U)) => [k|v]; last first.
  by rewrite /state => /below_is_first->.
have := joint_rows (labeled_entry Y_hat_U (name_labels named)).
rewrite gradientE {3 5}/Y_hat_U mulmxN (mulKVmx inv) subrr col_mx0 => rows.
have zero v : spread 0 v = 0 by apply: big1 => i _; rewrite mxE.
rewrite (perm_mem joint_keys) mem_cat dot_row => /orP[|/mapP[v + ->]]; rewrite mem_range.
  by move=> /rows[-> _]; rewrite zero mulr0 addr0.
by move=> /rows[_ ->]; rewrite zero mulr0 addr0.
Qed.

(** The form of the checker's matrix, at the state of a response that is 0 on L, is that of H. *)
Lemma joint_form z :
  form_of (unknowns c) (Checker.row c links reached) (state (col_mx 0 z)) = unit * form H z z.
Proof.
set Y := col_mx 0 z.
have /joint_rows rows : forall i : 'I_(l + u), (i < l)%N -> Y i 0 = of_Z (labels (name i)) * 0.
  by apply: labeled_entry => j; rewrite mxE mulr0.
pose term i := (state Y (name i) + state Y (Z.add n (name i))) * (unit * gradient Y i 0).
transitivity (\sum_i term i).
  rewrite -(@sum_by_key _ _ _ name _ term (range_uniq n)) => [|i _]; last first.
    by rewrite mem_range (name_below named).
  rewrite /form_of (perm_big _ joint_keys) big_cat big_map /= -big_split.
  apply: eq_big_seq => v.
  rewrite mem_range !dot_row => /rows[-> ->]; rewrite /= !mulr0 !add0r -mulrDl !mulr_sumr.
  by apply: eq_bigr => i /eqP<-.
rewrite big_split_ord big1 => [|i _]; last by rewrite /term gradientE col_mxEu mxE !mulr0.
rewrite /= add0r form_dot mulr_sumr; apply: eq_bigr => i _.
rewrite /term state_f state_e ltnNge leq_addr gradientE col_mxEd mulmx0 add0r mulrCA /=.
by rewrite entry_add entry_opp addrC subrK col_mxEd.
Qed.

Lemma H_symmetric : H^T = H.
Proof.
rewrite /H linearD /= (name_penalty named) tr_scalar_mx trmx_UU //.
rewrite /DeltaS mulmxBl D_times_S linearB /= /S !trmx_mul trmx_inv D_pd.1 W_symmetric.
by rewrite mulmxA.
Qed.

Lemma joint_well_posed : is_definite R (unknowns c) (Checker.row c links reached) -> pd H.
Proof.
move=> definite; split=> [|z nonzero]; first exact: H_symmetric.
rewrite -(pmulr_rgt0 _ (@of_Z_pos R (weight_unit c))) -joint_form; set x := state _.
have [/hasP[k]|/hasPn zero] := boolP (has (fun k => x k != 0) keys); first exact: definite.
case/eqP: nonzero; apply/colP => i; have below := name_below named (rshift l i).
have /negPn/eqP : ~~ (x (name (rshift l i)) != 0).
  by apply: zero; rewrite (perm_mem joint_keys) mem_cat mem_range below.
have /negPn/eqP : ~~ (x (Z.add n (name (rshift l i))) != 0).
  by apply: zero; rewrite (perm_mem joint_keys) mem_cat map_f ?orbT ?mem_range.
rewrite /x state_f state_e ltnNge leq_addr /= entry_add entry_opp col_mxEd => /[swap]->.
by rewrite subr0 mxE.
Qed.

End Joint.
End OnAGraph.
