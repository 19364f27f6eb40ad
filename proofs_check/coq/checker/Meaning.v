(** What it is for a claim to be true, in terms of the paper's `f` and `f_clamped`. This file is
    trusted: read it.

    graph_of y     the vertices that a label reaches, the labeled ones first, with the labels y
    fit y v        the paper's fit on that graph at the vertex v, and 0 where no label reaches
    is_well_posed  the matrix that the fit inverts is invertible; for the joint fit, definite
    is_right       each graded score is near the fit, and each picked class leads or ties
    is_true_claim  the claim's verdict holds *)

From Coq Require Import ZArith QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint zmodp matrix ssrZ.
From JHF Require Import Vocabulary Paper Tables Claim.
Local Open Scope ring_scope.

Definition of_Z {F : realFieldType} (a : Z) : F := (int_of_Z a)%:~R.

Section Meaning.
Variables (F : realFieldType) (c : claim).

Definition over (a : Z) (b : positive) : F := of_Z a / of_Z (Zpos b).
Definition value a := over a (score_unit c).

Definition unlabeled := [seq v <- vertices c | is_reached c v && ~~ is_labeled c v].
Definition place := 'I_(size (labeled c) + size unlabeled).
Definition vertex (i : place) := nth Z0 (labeled c ++ unlabeled) i.

Definition joins (a b : Z) (e : Z * Z * Z) := (e.1 == (a, b)) || (e.1 == (b, a)).
Definition weights :=
  \matrix_(i, j) \sum_(e <- edges c | joins (vertex i) (vertex j) e) over e.2 (weight_unit c).
Definition penalty := if estimator c is Joint gamma then over gamma (weight_unit c) else 0.

Record is_graph : Prop := {
  weights_nonnegative : is_nonnegative weights;
  degrees_positive : forall i, 0 < \sum_j weights i j;
  labels_are_reached : all (is_reached c) (labeled c);
  no_edge_leaves : all (fun e => is_reached c e.1.1 == is_reached c e.1.2) (edges c)
}.

Lemma weights_symmetric : weights^T = weights.
Proof. by apply/matrixP => i j; rewrite !mxE; apply: eq_bigl => e; apply: orbC. Qed.

Section OnItsGraph.
Hypothesis valid : is_graph.

Definition graph_of (y : Z -> Z) : graph :=
  @Graph F _ _ weights (\col_i value (y (vertex (lshift _ i)))) penalty%:M
    weights_symmetric (weights_nonnegative valid) (degrees_positive valid).

Definition fit y v : F :=
  let column := if estimator c is Joint _ then @f (graph_of y) else @f_clamped (graph_of y) in
  \sum_(i | vertex i == v) column i 0.

Definition is_well_posed := forall y,
  if estimator c is Joint _ return Prop then pd (@H (graph_of y))
  else invertible (1%:M - UU (@S (graph_of y))).

Definition score_is_right j v :=
  if answer c j v is Finite g
  then `|value g - fit (label c j) v| <= value (allowed c j v) / of_Z (Zpos (allowed_unit c))
  else false.

Definition class_score code v k :=
  of_Z (factor code k) * fit (indicator code k) v + value (offset code k).

(** Some class is picked, and none that is trails another by over `tie` of the total score. *)
Definition class_is_right code v :=
  let each := iota 0 (classes code) in
  let sum := \sum_(k <- each) class_score code v k in
  let margin := over (Qnum (tie code)) (Qden (tie code)) * `|sum| in
  let ties p := all (fun q => class_score code v q - class_score code v p <= margin) each in
  has (is_picked code v) each && all ties (filter (is_picked code v) each).

Definition is_right :=
  all (fun j => all (score_is_right j) (filter (is_graded c j) (vertices c))) (scored c) &&
  all (fun code => all (class_is_right code) (filter (is_read code) (vertices c))) (codings c).

End OnItsGraph.

(** A problem that is not well posed has no right answer. *)
Definition is_true_claim := exists valid : is_graph,
  says_right c <-> is_well_posed valid /\ is_right valid.

End Meaning.
