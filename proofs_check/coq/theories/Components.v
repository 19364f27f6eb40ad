(** Connected components of any square matrix, and the null space of a Laplacian. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import Vocabulary Forms Laplacian.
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

Hypotheses (N_sym : N^T = N) (N_ge0 : is_nonnegative N).

Lemma laplacian_null (x : 'cV_n) :
  (row_sums N - N) *m x = 0 <-> forall i j, joined N i j -> x i 0 = x j 0.
Proof.
have edges := laplacian_form_eq0 N_sym N_ge0 x.
split=> [/(form_null x)/edges|constant]; first exact: (@along_paths _ (fun i => x i 0)).
by apply/(psd_form_eq0 (laplacian_psd N_sym N_ge0))/edges => i j /edge_joins/constant.
Qed.

End Components.
