(** Connected components of any square matrix, and the null space of a Laplacian. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix mxalgebra.
From JHF Require Import Vocabulary Forms NullSpaces Laplacian.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Notation joined A := (connect (adjacent A)).

Section Components.
Variables (F : realFieldType) (n : nat) (N : 'M[F]_n).

Lemma joined_sym : connect_sym (adjacent N).
Proof. by apply: sym_connect_sym => i j; rewrite /adjacent orbC. Qed.

Lemma edge_joins i j : N i j != 0 -> joined N i j.
Proof. by move=> edge; apply: connect1; rewrite /adjacent edge. Qed.

(** What no edge changes is constant on each component. *)
Lemma along_paths (T : eqType) (x : 'I_n -> T) :
  (forall i j, N i j != 0 -> x i = x j) -> forall i j, joined N i j -> x i = x j.
Proof.
move=> constant i j; have level : closed (adjacent N) [pred k | x k == x j].
  by move=> a b /orP[] /constant same; rewrite !inE same.
by move=> /(closed_connect level); rewrite !inE eqxx => /eqP.
Qed.

Lemma components_neq0 i j : (components N i j != 0) = joined N i j.
Proof. by rewrite mxE pnatr_eq0 eqb0 negbK. Qed.

Lemma components_ge0 : is_nonnegative (components N).
Proof. by move=> i j; rewrite mxE ler0n. Qed.

Lemma components_row i j k : joined N i j -> components N i k = components N j k.
Proof. by move=> path; rewrite !mxE (same_connect joined_sym path). Qed.

(** * The indicators span what is constant on each component *)

Definition is_level p (X : 'M[F]_(n, p)) := forall i j k, joined N i j -> X i k = X j k.
Local Notation is_root := (roots (adjacent N)).

Lemma sum_over_roots p (X : 'M_(n, p)) i j :
  is_level X -> \sum_(k | is_root k) components N i k * X k j = X i j.
Proof.
move=> level; rewrite (bigD1 (root (adjacent N) i)) ?(roots_root joined_sym) //=.
rewrite mxE connect_root mul1r -(level i _ j (connect_root _ i)) big1 ?addr0 //.
move=> k /andP[/eqP fixed other]; rewrite mxE -(root_connect joined_sym) fixed.
by rewrite eq_sym (negPf other) mul0r.
Qed.

Lemma level_spanned p (X : 'M_(n, p)) : is_level X -> exists Y, components N *m Y = X.
Proof.
move=> level; exists (\matrix_(k, j) (if is_root k then X k j else 0)); apply/matrixP => i j.
rewrite mxE -(sum_over_roots i j level) [RHS]big_mkcond; apply: eq_bigr => k _.
by rewrite [X in _ * X]mxE; case: ifP; rewrite ?mulr0.
Qed.

Lemma rank_components : rank (components N) = component_count N.
Proof.
congr _%:R; have -> : n_comp (adjacent N) predT = #|[pred k | is_root k]|.
  by apply: eq_card => k; rewrite !inE andbT.
pose rep : 'I_#|[pred k | is_root k]| -> 'I_n := enum_val.
apply/eqP; rewrite eqn_leq; apply/andP; split.
  suff <- : colsub rep (components N) *m rowsub rep (components N) = components N.
    exact: mulmx_max_rank.
  apply/matrixP => i j; rewrite mxE -(sum_over_roots i j components_row).
  rewrite [RHS](big_enum_val (A := [pred k | is_root k])).
  by apply: eq_bigr => k _; rewrite !mxE.
apply: (@mulmx1_min_rank _ _ _ _ _ (rowsub rep 1%:M) (colsub rep 1%:M)).
rewrite -rowsubE mulmx_colsub mulmx1; apply/matrixP => a b.
rewrite !mxE -(root_connect joined_sym) (eqP (enum_valP a)) (eqP (enum_valP b)).
by rewrite (inj_eq enum_val_inj).
Qed.

(** * The null space of a Laplacian *)

Hypotheses (N_sym : N^T = N) (N_ge0 : is_nonnegative N).

Lemma laplacian_null (x : 'cV_n) :
  (row_sums N - N) *m x = 0 <-> forall i j, joined N i j -> x i 0 = x j 0.
Proof.
have edges := laplacian_form_eq0 N_sym N_ge0 x.
split=> [/(form_null x)/edges|constant]; first exact: (@along_paths _ (fun i => x i 0)).
by apply/(psd_form_eq0 (laplacian_psd N_sym N_ge0))/edges => i j /edge_joins/constant.
Qed.

Lemma laplacian_null_level p (X : 'M_(n, p)) : (row_sums N - N) *m X = 0 <-> is_level X.
Proof.
apply: iff_trans (null_by_columns _ _) _; split=> [null i j k path|level k].
  by have /laplacian_null/(_ i j path) := null k; rewrite !mxE.
by apply/laplacian_null => i j /(level i j k); rewrite !mxE.
Qed.

Lemma laplacian_components : (row_sums N - N) *m components N = 0.
Proof. exact/laplacian_null_level/components_row. Qed.

Lemma laplacian_nullity : nullity (row_sums N - N) = component_count N.
Proof.
rewrite -rank_components; apply: nullity_spanned laplacian_components _.
by move=> X /laplacian_null_level/level_spanned.
Qed.

End Components.

Section TwoMatrices.
Variables (F : realFieldType) (n : nat).
Implicit Types M N : 'M[F]_n.

Lemma joined_sub M N : (forall i j, M i j != 0 -> joined N i j) -> subrel (joined M) (joined N).
Proof. by move=> edges; apply: connect_sub => i j /orP[] /edges; rewrite // joined_sym. Qed.

Lemma same_components M N :
  (forall i j, M i j != 0 -> joined N i j) -> (forall i j, N i j != 0 -> joined M i j) ->
  components M = components N.
Proof.
move=> /joined_sub forth /joined_sub back; apply/matrixP => i j; rewrite !mxE.
by congr (nat_of_bool _)%:R; apply/idP/idP => [/forth|/back].
Qed.

End TwoMatrices.
