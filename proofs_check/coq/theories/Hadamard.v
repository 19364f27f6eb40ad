(** Schur's product theorem, over any ordered field. With no square roots there is no Cholesky
    factor, so the induction takes one term of rank one from A at a time. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import MatrixRing Vocabulary Forms.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Hadamard.
Variables (F : realFieldType) (n : nat).
Implicit Types A B : 'M[F]_n.

Lemma form_unit A i x : form A (delta_mx i 0) x = \sum_j A i j * x j 0.
Proof. by rewrite /form trmx_delta -rowE mxE; apply: eq_bigr => j _; rewrite mxE. Qed.

Lemma form_units A i : form A (delta_mx i 0) (delta_mx i 0) = A i i.
Proof. by rewrite /form trmx_delta -rowE -colE !mxE. Qed.

Lemma diagonal_ge0 A i : psd A -> 0 <= A i i.
Proof. by rewrite -form_units => -[]. Qed.

Lemma diagonal_eq0 A i j : psd A -> A i i = 0 -> A i j = 0.
Proof.
move=> A_psd; rewrite -form_units => /(psd_form_eq0 A_psd)/colP/(_ j).
by rewrite -colE !mxE (symmetric_entry i j A_psd.1).
Qed.

(** One step of elimination. If the pivot is 0, so is its row, and nothing changes. *)
Definition eliminated A p := \matrix_(i, j) (A i j - (A p p)^-1 * A p i * A p j).

Lemma eliminated_psd A p : psd A -> psd (eliminated A p).
Proof.
move=> [sym ge0]; split=> [|x].
  by apply/matrixP => i j; rewrite !mxE (symmetric_entry i j sym) mulrAC.
set s := form A (delta_mx p 0) x.
have -> : form (eliminated A p) x x = form A x x - (A p p)^-1 * (s * s).
  rewrite /s form_unit !form_entries mulr_suml mulr_sumr -sumrB; apply: eq_bigr => i _.
  rewrite !mulr_sumr -sumrB; apply: eq_bigr => j _; rewrite mxE.
  by move: (A p p)^-1 (A i j) (A p i) (A p j) (x i 0) (x j 0) => *; ring.
have [->|pivot] := eqVneq (A p p) 0; first by rewrite invr0 mul0r subr0.
have := ge0 (x + (- s / A p p) *: delta_mx p 0).
rewrite form_addr form_scaler !(form_comm (x + _) _ sym) !form_addr !form_scaler.
rewrite form_units (form_comm x (delta_mx p 0) sym) -/s; congr (0 <= _).
by move: (form A x x) (s) (A p p) pivot => a b c pivot; field.
Qed.

Lemma hadamard_eliminated A B p (T := diag_mx (row p A)) :
  hadamard A B = hadamard (eliminated A p) B + (A p p)^-1 *: (T^T *m B *m T).
Proof.
apply/matrixP => i j; rewrite /T tr_diag_mx mul_diag_mx mul_mx_diag !mxE.
by move: (A p p)^-1 (A i j) (A p i) (A p j) (B i j) => *; ring.
Qed.

Lemma hadamard_psd A B : psd A -> psd B -> psd (hadamard A B).
Proof.
move=> + B_psd; have : forall i j, i \notin enum 'I_n -> A i j = 0 by move=> i j; rewrite mem_enum.
elim: (enum _) A => [|p rows IH] A zero A_psd.
  have -> : hadamard A B = 0 by apply/matrixP => i j; rewrite !mxE zero ?mul0r.
  by split=> [|x]; rewrite ?trmx0 // form_null ?mul0mx.
rewrite (hadamard_eliminated A B p); apply: psd_add; last first.
  by apply: psd_scale (psd_congruence _ B_psd); rewrite invr_ge0 diagonal_ge0.
apply: IH (eliminated_psd p A_psd) => i j outside; rewrite mxE.
have [->|other] := eqVneq i p; last first.
  by rewrite (symmetric_entry i p A_psd.1) !(zero i) ?inE ?negb_or ?other // mulr0 mul0r subr0.
have [/(diagonal_eq0 j A_psd)->|/mulVf->] := eqVneq (A p p) 0; first by rewrite mulr0 subr0.
by rewrite mul1r subrr.
Qed.

End Hadamard.
