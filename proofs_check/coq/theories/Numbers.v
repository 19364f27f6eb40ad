(** Computing in an ordered field that Coq cannot compute in, on numbers that are rational.

    is_number x q  x is the rational number q
    computes x y   the boolean or natural number x is y, which Coq can evaluate

    Each lemma takes one operation on the field's side to its counterpart on Coq's binary Q. *)

From Coq Require Import QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint zmodp matrix ssrZ zify ring.
From JHF Require Import Vocabulary Cases.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Definition is_number (F : realFieldType) (x : F) (q : Q) := x = of_Q q.
Definition computes (T : Type) (x y : T) := x = y.

Definition qnat n := inject_Z (Z.of_nat n).
Definition qadd p q := Qred (Qplus p q).
Definition qmul p q := Qred (Qmult p q).
Definition qless p q := ~~ Qle_bool q p.
Definition qpower p n := iter n (qmul p) (qnat 1).
Definition qsum n (term : nat -> Q) := foldr (fun k => qadd (term k)) (qnat 0) (iota 0 n).
Definition qabs p := if qless p (qnat 0) then Qopp p else p.
Definition qsign p := inject_Z (Z.sgn (Qnum p)).

Section Numbers.
Variable F : realFieldType.
Implicit Types (x y : F) (p q : Q).

(** * Integers *)

Let of_Z (a : Z) : F := (int_of_Z a)%:~R.

Let of_Z_add a b : of_Z (Z.add a b) = of_Z a + of_Z b.
Proof. by rewrite /of_Z -intrD; congr (_%:~R); lia. Qed.

Let of_Z_mul a b : of_Z (Z.mul a b) = of_Z a * of_Z b.
Proof. by rewrite /of_Z -intrM; congr (_%:~R); lia. Qed.

Let of_Z_opp a : of_Z (Z.opp a) = - of_Z a.
Proof. by rewrite /of_Z -mulrNz; congr (_%:~R); lia. Qed.

Let of_Z_le a b : (of_Z a <= of_Z b) = Z.leb a b.
Proof. by rewrite ler_int; lia. Qed.

Let of_Z_gt0 a : 0 < of_Z (Zpos a).
Proof. by rewrite ltr0z; lia. Qed.

Let of_Z_neq0 a : of_Z (Zpos a) != 0.
Proof. exact: lt0r_neq0. Qed.

Let of_QE p : of_Q p = of_Z (Qnum p) / of_Z (Zpos (Qden p)).
Proof. by []. Qed.

(** * Order *)

Lemma computes_le x y p q : is_number x p -> is_number y q -> computes (x <= y) (Qle_bool p q).
Proof.
move=> -> ->; rewrite /computes /Qle_bool -of_Z_le !of_Z_mul !of_QE -subr_ge0 -[RHS]subr_ge0.
rewrite -mulNr addf_div // mulNr pmulr_lge0 // invr_gt0.
exact: mulr_gt0.
Qed.

Lemma computes_lt x y p q : is_number x p -> is_number y q -> computes (x < y) (qless p q).
Proof. by move=> xp yq; rewrite /computes ltNge (computes_le yq xp). Qed.

Lemma computes_eq x y p q : is_number x p -> is_number y q -> computes (x == y) (Qeq_bool p q).
Proof.
move=> xp yq; rewrite /computes eq_le (computes_le xp yq) (computes_le yq xp).
apply/andP/idP => [[/Qle_bool_iff pq /Qle_bool_iff qp]|/Qeq_bool_iff same].
  exact/Qeq_bool_iff/Qle_antisym.
by split; apply/Qle_bool_iff/Qle_lteq; right.
Qed.

Lemma number_reduced x p : is_number x p -> is_number x (Qred p).
Proof.
by move=> xp; apply/esym/eqP; rewrite (computes_eq erefl xp); apply/Qeq_bool_iff/Qred_correct.
Qed.

(** * Arithmetic *)

Lemma number_nat n k : computes n k -> is_number (n%:R : F) (qnat k).
Proof. by move=> ->; rewrite /is_number /of_Q divr1 pmulrn; congr (_%:~R); rewrite /=; lia. Qed.

Lemma number_0 : is_number (0 : F) (qnat 0).
Proof. exact: (@number_nat 0). Qed.

Lemma number_1 : is_number (1 : F) (qnat 1).
Proof. exact: (@number_nat 1). Qed.

Lemma number_opp x p : is_number x p -> is_number (- x) (Qopp p).
Proof. by move=> ->; rewrite /is_number !of_QE of_Z_opp mulNr. Qed.

Lemma number_add x y p q : is_number x p -> is_number y q -> is_number (x + y) (qadd p q).
Proof.
move=> -> ->; apply: number_reduced.
by rewrite /is_number !of_QE addf_div // -!of_Z_mul -of_Z_add.
Qed.

Lemma number_mul x y p q : is_number x p -> is_number y q -> is_number (x * y) (qmul p q).
Proof. by move=> -> ->; apply: number_reduced; rewrite /is_number !of_QE mulf_div -!of_Z_mul. Qed.

Lemma number_inv x p : is_number x p -> is_number x^-1 (Qinv p).
Proof.
move=> ->; rewrite /is_number !of_QE invf_div; case: p => -[|a|a] b //.
  by rewrite invr0 mulr0 mul0r.
by rewrite (of_Z_opp (Zpos a)) (of_Z_opp (Zpos b)) invrN mulrN mulNr.
Qed.

Lemma number_power x p n k : is_number x p -> computes n k -> is_number (x ^+ n) (qpower p k).
Proof.
by move=> xp ->; elim: k => [|k IH]; [apply: number_1 | rewrite exprS; apply: number_mul].
Qed.

Lemma number_if (b c : bool) x y p q : computes b c -> is_number x p -> is_number y q ->
  is_number (if b then x else y) (if c then p else q).
Proof. by move=> ->; case: c. Qed.

Lemma number_norm x p : is_number x p -> is_number `|x| (qabs p).
Proof.
move=> xp; rewrite /qabs -(computes_lt xp number_0).
by case: ltP => [/ltr0_norm|/ger0_norm] -> //; apply: number_opp.
Qed.

Lemma number_sign x p : is_number x p -> is_number (Num.sg x) (qsign p).
Proof.
move=> xp; rewrite /Num.sg (computes_eq xp number_0) (computes_lt xp number_0).
by case: p {xp} => -[|a|a] b; [apply: number_0 | apply: number_1 | apply: number_opp number_1].
Qed.

Lemma number_sum n (P : pred 'I_n) (term : 'I_n -> F) t :
  (forall (i : 'I_n) k, computes (i : nat) k -> is_number (if P i then term i else 0) (t k)) ->
  is_number (\sum_(i | P i) term i) (qsum n t).
Proof.
move=> terms; rewrite big_mkcond /qsum -val_enum_ord [index_enum _]unlock -enumT.
elim: (enum _) => [|i rest IH]; first by rewrite big_nil; apply: number_0.
by rewrite big_cons; apply: number_add IH; apply: terms.
Qed.

End Numbers.
