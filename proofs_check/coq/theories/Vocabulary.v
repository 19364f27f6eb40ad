(** The words that the statements are written in. This file is trusted: read it.

    psd A, pd A                 A is symmetric and positive semidefinite, or definite
    spectrum_in_01 X            every complex eigenvalue of X is real and lies in [0, 1]
    radius_below_one X          every complex eigenvalue of X has modulus below 1
    positive_on_null_space A B  the form of A is positive on the nonzero null vectors of B
    is_stochastic A             no entry is negative, and each row sums to 1
    within v bounds             each entry of v lies between two entries of bounds
    is_shrunken v whole         each entry of v has the sign of that of whole, and is no larger
    has_unit_scale A            the diagonal of A is 1, and no entry exceeds 1
    signs A, magnitudes A, positive_part A, hadamard A B      entry by entry
    components A                1 where a path joins i and j, and 0 elsewhere
    component_count A, rank A, nullity A                      as numbers of the field
    null_projector A            the orthogonal projector onto the null space of A
    graph                       a partly labeled graph of any size, over any ordered field *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix mxalgebra.
Local Open Scope ring_scope.

Notation invertible A := (A \in unitmx).
Notation LL := ulsubmx.
Notation LU := ursubmx.
Notation UL := dlsubmx.
Notation UU := drsubmx.

Section Matrices.
Context {R : realFieldType}.

Definition form {n} (A : 'M[R]_n) (x y : 'cV_n) : R := (x^T *m A *m y) 0 0.
Definition psd {n} (A : 'M[R]_n) := A^T = A /\ forall x, 0 <= form A x x.
Definition pd {n} (A : 'M[R]_n) := A^T = A /\ forall x, x != 0 -> 0 < form A x x.

Definition positive_on_null_space {n} (A B : 'M[R]_n) :=
  forall x, x != 0 -> B *m x = 0 -> 0 < form A x x.

(** X (x + iy) = (a + ib)(x + iy) for some x + iy <> 0, in real and imaginary parts. *)
Definition has_eigenvalue {n} (X : 'M[R]_n) (a b : R) := exists x y : 'cV_n,
  [/\ (x != 0) || (y != 0), X *m x = a *: x - b *: y & X *m y = b *: x + a *: y].
Definition spectrum_in_01 {n} (X : 'M[R]_n) :=
  forall a b, has_eigenvalue X a b -> b = 0 /\ 0 <= a <= 1.
Definition radius_below_one {n} (X : 'M[R]_n) :=
  forall a b, has_eigenvalue X a b -> a ^+ 2 + b ^+ 2 < 1.

Definition is_nonnegative {m n} (A : 'M[R]_(m, n)) := forall i j, 0 <= A i j.
Definition is_stochastic {m n} (A : 'M[R]_(m, n)) :=
  is_nonnegative A /\ forall i, \sum_j A i j = 1.
Definition no_row_is_zero {m n} (A : 'M[R]_(m, n)) := forall i, exists j, A i j != 0.
Definition is_shrunken {n} (v whole : 'cV[R]_n) :=
  forall i, `|v i 0| <= `|whole i 0| /\ Num.sg (v i 0) = Num.sg (whole i 0).
Definition within {m n} (v : 'cV[R]_m) (bounds : 'cV[R]_n) :=
  forall i, exists j k, bounds j 0 <= v i 0 <= bounds k 0.
Definition has_unit_scale {n} (A : 'M[R]_n) := forall i j, A i i = 1 /\ A i j <= 1.

Definition row_sums {m n} (A : 'M[R]_(m, n)) := diag_mx (\row_i \sum_j A i j).

(** Remark 4's generalized inverse of a diagonal matrix: in MathComp, 0^-1 is 0. *)
Definition diagonal_pseudoinverse {n} (A : 'M[R]_n) := diag_mx (\row_i (A i i)^-1).

(** * Entries *)

Definition signs {m n} (A : 'M[R]_(m, n)) := \matrix_(i, j) Num.sg (A i j).
Definition magnitudes {m n} (A : 'M[R]_(m, n)) := \matrix_(i, j) `|A i j|.
Definition positive_part {m n} (A : 'M[R]_(m, n)) := \matrix_(i, j) Num.max (A i j) 0.
Definition hadamard {m n} (A B : 'M[R]_(m, n)) := \matrix_(i, j) (A i j * B i j).
Definition column {m n} (A : 'M[R]_(m, n)) j := \col_i A i j.

(** For particular graphs: a matrix by its rows, and an entry by its place, counting from 0. *)
Definition matrix_of {m n} (rows : seq (seq R)) := \matrix_(i < m, j < n) (nth [::] rows i)`_j.
Definition nth_entry {m n} (A : 'M[R]_(m, n)) (i j : nat) :=
  \sum_(a < m | a == i :> nat) \sum_(b < n | b == j :> nat) A a b.

(** * Components. [connect] is the reflexive and transitive closure of a relation. *)

Definition adjacent {n} (A : 'M[R]_n) : rel 'I_n := fun i j => (A i j != 0) || (A j i != 0).
Definition components {n} (A : 'M[R]_n) : 'M[R]_n := \matrix_(i, j) (connect (adjacent A) i j)%:R.
Definition component_count {n} (A : 'M[R]_n) : R := (n_comp (adjacent A) predT)%:R.

(** * Null spaces. The rows of [row_base A] are a basis of the span of A's rows. *)

Definition rank {m n} (A : 'M[R]_(m, n)) : R := (\rank A)%:R.
Definition nullity {m n} (A : 'M[R]_(m, n)) : R := n%:R - rank A.
Definition null_projector {n} (A : 'M[R]_n) : 'M[R]_n :=
  let B := row_base A in 1%:M - B^T *m invmx (B *m B^T) *m B.

End Matrices.

(** The first l vertices are labeled, and the other u are not. The paper's penalty G is γI;
    here it is any matrix that meets a statement's hypotheses. *)
Class graph := Graph {
  R : realFieldType;
  l : nat;
  u : nat;
  W : 'M[R]_(l + u);
  Y_L : 'cV[R]_l;
  G : 'M[R]_u;
  W_symmetric : W^T = W;
  W_nonnegative : is_nonnegative W;
  degree_positive : forall i, 0 < \sum_j W i j
}.

Section OnAGraph.
Context {g : graph}.

(** What `jhf_ref.paper.numeric_graph` computes from the entries. *)
Definition D := row_sums W.
Definition D_tilde_LL := row_sums (LL W).
Definition D_tilde_LU := row_sums (LU W).
Definition D_tilde_UL := row_sums (UL W).
Definition D_tilde_UU := row_sums (UU W).
Definition D_tilde_LL_pinv := diagonal_pseudoinverse D_tilde_LL.
Definition D_tilde_LU_pinv := diagonal_pseudoinverse D_tilde_LU.
Definition D_tilde_UL_pinv := diagonal_pseudoinverse D_tilde_UL.
Definition ones : 'cV[R]_(l + u) := const_mx 1.

End OnAGraph.
