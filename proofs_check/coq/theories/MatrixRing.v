(** Two tactics for identities between rectangular matrices.

    mxring             closes a = b if both sides expand to the same signed sum of words
    subtract P h Q     for h : a = b, a lemma that takes P (a - b) Q from the goal's left side

    mxring works by reflection. For its soundness each matrix is padded into one large square
    matrix, where expanding is the algebra of an ordinary ring. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
Set Implicit Arguments.
Unset Strict Implicit.
Import GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Module Reflection.

(** An expression with its sizes forgotten. *)
Inductive shape :=
  | SAtom of nat | SZero | SOne | SAdd of shape & shape | SOpp of shape | SMul of shape & shape.

(** A word is a sign, true for minus, and the atoms that it multiplies. *)
Definition word := (bool * seq nat)%type.
Definition negated (sum : seq word) : seq word := [seq (~~ w.1, w.2) | w <- sum].

Fixpoint expanded e : seq word :=
  match e with
  | SAtom k => [:: (false, [:: k])]
  | SZero => [::]
  | SOne => [:: (false, [::])]
  | SAdd a b => expanded a ++ expanded b
  | SOpp a => negated (expanded a)
  | SMul a b => let right := expanded b in
      [seq (v.1 (+) w.1, v.2 ++ w.2) | v <- expanded a, w <- right]
  end.

(** A sum that is its own negative is zero. *)
Definition cancels e := let sum := expanded e in perm_eq sum (negated sum).

Section Soundness.
Variable R : realFieldType.
Record atom := Atom { rows : nat; columns : nat; entries : 'M[R]_(rows, columns) }.
Variable atoms : seq atom.
Definition atom_at k := nth (@Atom 0 0 0) atoms k.

Inductive expression : nat -> nat -> Type :=
  | At k : expression (rows (atom_at k)) (columns (atom_at k))
  | Zero m n : expression m n
  | One n : expression n n
  | Add m n : expression m n -> expression m n -> expression m n
  | Opp m n : expression m n -> expression m n
  | Mul m n p : expression m n -> expression n p -> expression m p.

Fixpoint value m n (e : expression m n) : 'M[R]_(m, n) :=
  match e with
  | At k => entries (atom_at k)
  | Zero _ _ => 0
  | One _ => 1%:M
  | Add _ _ a b => value a + value b
  | Opp _ _ a => - value a
  | Mul _ _ _ a b => value a *m value b
  end.

Fixpoint shape_of m n (e : expression m n) :=
  match e with
  | At k => SAtom k
  | Zero _ _ => SZero
  | One _ => SOne
  | Add _ _ a b => SAdd (shape_of a) (shape_of b)
  | Opp _ _ a => SOpp (shape_of a)
  | Mul _ _ _ a b => SMul (shape_of a) (shape_of b)
  end.

Section Padding.
Variable N : nat.
Hypothesis atoms_fit : forall k, (rows (atom_at k) <= N)%N.
Let pad m : 'M[R]_(m, N.+1) := pid_mx m.
Let padded k := (pad _)^T *m entries (atom_at k) *m pad _.
Let total (sum : seq word) : 'M[R]_N.+1 :=
  \sum_(w <- sum) (-1) ^+ w.1 *: \prod_(k <- w.2) padded k.

Lemma pad_cancels m : (m <= N)%N -> pad m *m (pad m)^T = 1%:M.
Proof. by move=> fits; rewrite tr_pid_mx pid_mx_id ?pid_mx_1 // ltnW. Qed.

Lemma total_negated sum : total (negated sum) = - total sum.
Proof. by rewrite /total big_map -sumrN; apply: eq_bigr => w _; rewrite signrN scaleNr. Qed.

Lemma total_expanded m n (e : expression m n) :
  value e *m pad n = pad m *m total (expanded (shape_of e)).
Proof.
elim: m n / e => /= [k|m n|n|m n a IHa b IHb|m n a IHa|m n p a IHa b IHb].
- by rewrite /total !big_seq1 scale1r !mulmxA pad_cancels // mul1mx.
- by rewrite /total big_nil mul0mx mulmx0.
- by rewrite /total big_seq1 big_nil scale1r mul1mx mulmx1.
- by rewrite mulmxDl IHa IHb -mulmxDr /total big_cat.
- by rewrite total_negated mulNmx mulmxN IHa.
rewrite -mulmxA IHb mulmxA IHa -mulmxA; congr (_ *m _).
rewrite /total big_allpairs_dep mulmx_suml; apply: eq_bigr => v _.
rewrite mulmx_sumr; apply: eq_bigr => w _ /=.
by rewrite big_cat signr_addb -scalemxAl -scalemxAr scalerA.
Qed.

Lemma cancels_zero m n (e : expression m n) : (n <= N)%N -> cancels (shape_of e) -> value e = 0.
Proof.
move=> fits cancel; rewrite -[LHS]mulmx1 -(pad_cancels fits) mulmxA total_expanded.
have /eqP : total (expanded (shape_of e)) = - total (expanded (shape_of e)).
  by rewrite -total_negated; apply: perm_big.
rewrite -addr_eq0 -mulr2n -scaler_nat scaler_eq0 pnatr_eq0 /= => /eqP->.
by rewrite mulmx0 mul0mx.
Qed.

End Padding.

Lemma sound m n (a b : expression m n) s :
  shape_of (Add a (Opp b)) = s -> cancels s -> value a = value b.
Proof.
move=> <- cancel; apply: subr0_eq.
apply: (@cancels_zero (sumn (map rows atoms) + n) _ _ _ _ (leq_addl _ _) cancel) => k.
apply: leq_trans (leq_addr _ _); rewrite /atom_at.
elim: (atoms) k => [|first rest IH] [|k] //=; first exact: leq_addr.
exact: leq_trans (IH k) (leq_addl _ _).
Qed.

End Soundness.

(** Two atoms may differ in their hidden structures, so they must be unified. That can take
    very long to fail, so their heads and last arguments are compared first. *)
Ltac head t := lazymatch t with ?f _ => head f | _ => t end.
Ltac same a b :=
  first [ constr_eq a b
        | let x := head a in let y := head b in constr_eq x y;
          lazymatch constr:((a, b)) with
          | (_ (?f ?s), _ (?g ?t)) => same (f s) (g t)
          | (_ ?s, _ ?t) => constr_eq s t
          end;
          unify a b ].

Ltac index t atoms :=
  match atoms with
  | Atom ?a :: _ => let _ := match goal with _ => same a t end in constr:(0%N)
  | _ :: ?rest => let k := index t rest in constr:(k.+1)
  end.

Ltac collect t atoms :=
  lazymatch t with
  | ?a *m ?b => let atoms := collect a atoms in collect b atoms
  | ?a + ?b => let atoms := collect a atoms in collect b atoms
  | - ?a => collect a atoms
  | 1%:M => atoms
  | 0 => atoms
  | _ => match goal with
         | _ => let k := index t atoms in atoms
         | _ => constr:(Atom t :: atoms)
         end
  end.

Ltac quote R atoms name m n t :=
  let go := quote R atoms name in
  lazymatch t with
  | @mulmx _ _ ?k _ ?a ?b =>
      let a := go m k a in let b := go k n b in uconstr:(@Mul R name m k n a b)
  | ?a + ?b => let a := go m n a in let b := go m n b in uconstr:(@Add R name m n a b)
  | - ?a => let a := go m n a in uconstr:(@Opp R name m n a)
  | 1%:M => uconstr:(@One R name n)
  | 0 => uconstr:(@Zero R name m n)
  | _ => let k := index t atoms in uconstr:(@At R name k)
  end.

Ltac by_reflection :=
  lazymatch goal with |- ?a = ?b =>
  lazymatch constr:(Atom a) with @Atom ?R ?m ?n _ =>
    let atoms := collect a (@nil (atom R)) in
    let atoms := collect b atoms in
    let name := fresh "atoms" in pose name := atoms;
    let x := quote R atoms name m n a in let x := constr:(x) in
    let y := quote R atoms name m n b in let y := constr:(y) in
    let s := eval lazy in (shape_of (Add x (Opp y))) in
    lazymatch eval lazy in (cancels s) with
    | true => exact_no_check (@sound R name m n x y s (erefl s) (erefl true))
    | _ => fail "mxring: the two sides expand differently"
    end
  end end.

End Reflection.

Ltac mxring := Reflection.by_reflection.

Section Lemmas.
Variables (R : realFieldType) (m n : nat).
Implicit Types A B : 'M[R]_(m, n).

Lemma subtract p q (P : 'M_(m, p)) (a b : 'M_(p, q)) (h : a = b) (Q : 'M_(q, n)) A B :
  A - P *m (a - b) *m Q = B -> A = B.
Proof. by rewrite h subrr mulmx0 mul0mx subr0. Qed.

Lemma trmx_add A B : (A + B)^T = A^T + B^T. Proof. exact: linearD. Qed.
Lemma trmx_opp A : (- A)^T = - A^T. Proof. exact: linearN. Qed.
Lemma entry_add A B i j : (A + B) i j = A i j + B i j. Proof. by rewrite mxE. Qed.
Lemma entry_opp A i j : (- A) i j = - A i j. Proof. by rewrite mxE. Qed.

End Lemmas.

Arguments subtract {R m n p q} P {a b} h Q {A B}.

(** [rewrite !transposes] pushes each transpose down to the atoms. *)
Definition transposes := (@trmx_add, @trmx_opp, @trmx_mul, @trmxK, @trmx1, @trmx0).
