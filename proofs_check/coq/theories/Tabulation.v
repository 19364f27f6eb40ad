(** MathComp's matrices do not compute. Here each operation has a counterpart that does.

    table         the entries of a matrix of any shape, as rational numbers
    is_table A a  the matrix A has the entries a

    Determinants are expanded by minors, which suits graphs of up to about eight vertices. *)

From Coq Require Import QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix mxalgebra.
From JHF Require Import Vocabulary Forms Cases Numbers.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Definition table := nat -> nat -> Q.
Definition is_table (F : realFieldType) m n (A : 'M[F]_(m, n)) (a : table) :=
  forall i j, is_number (A i j) (a i j).

(** The same entries, each computed only once. *)
Definition stored m n (a : table) : table :=
  let rows := mkseq (fun i => mkseq (a i) n) m in entry_of rows.

(** By its head symbol, unification cannot take a table for a function of the last index. *)
Definition entry (a : table) i j := a i j.

Definition constant q : table := fun _ _ => q.
Definition scalar q : table := fun i j => if i == j then q else qnat 0.
Definition diagonal (a : table) : table := fun i j => scalar (a 0%nat i) i j.
Definition transposed (a : table) : table := fun i j => a j i.
Definition shifted m n (a : table) : table := fun i j => a (m + i)%nat (n + j)%nat.
Definition stacked m (a b : table) : table :=
  fun i j => if (i < m)%nat then a i j else b (i - m)%nat j.
Definition negated (a : table) : table := fun i j => Qopp (a i j).
Definition scaled q (a : table) : table := fun i j => qmul q (a i j).
Definition added m n (a b : table) := stored m n (fun i j => qadd (a i j) (b i j)).
Definition multiplied m n p (a b : table) :=
  stored m p (fun i j => qsum n (fun k => qmul (a i k) (b k j))).

Definition is_zero q := Qeq_bool q (qnat 0).
Definition minor i j (a : table) : table := fun k k' => a (bump i k) (bump j k').
Definition with_sign k q := qmul (qpower (Qopp (qnat 1)) k) q.

Fixpoint determinant n (a : table) : Q :=
  if n is m.+1 then
    qsum n (fun j => let pivot := a 0%nat j in
      if is_zero pivot then pivot else qmul pivot (with_sign j (determinant m (minor 0 j a))))
  else qnat 1.

Definition is_invertible n a := ~~ is_zero (determinant n a).

(** As in MathComp, the inverse of a singular matrix is that matrix. *)
Definition inverted n (a : table) : table :=
  let d := determinant n a in
  let adjugate i j := with_sign (j + i) (determinant n.-1 (minor j i a)) in
  if ~~ is_zero d then stored n n (scaled (Qinv d) adjugate) else a.

(** One step of Gaussian elimination, which clears row i and column j. *)
Definition eliminated m n (a : table) i j : table :=
  stored m n (fun k k' => qadd (a k k') (Qopp (qmul (a k j) (qmul (Qinv (a i j)) (a i k'))))).

Definition pivots m n (a : table) :=
  [seq at_ <- [seq (i, j) | i <- iota 0 m, j <- iota 0 n] | ~~ is_zero (a at_.1 at_.2)].

Fixpoint rank_within steps m n (a : table) : nat :=
  if (steps, pivots m n a) is (fewer.+1, (i, j) :: _)
  then (rank_within fewer m n (eliminated m n a i j)).+1 else 0.

(** Gram and Schmidt's projector onto the vectors that the first k rows take to zero. *)
Fixpoint projector n (a : table) k : table :=
  if k isn't i.+1 then scalar (qnat 1) else
  let p := projector n a i in
  let v := multiplied 1 n n (fun _ => a i) p in
  let length := multiplied 1 n 1 v (transposed v) 0%nat 0%nat in
  added n n p (negated (multiplied n 1 n (transposed v) (scaled (Qinv length) v))).

Lemma nth_related T U (r : T -> U -> Prop) x y s t k :
  r x y -> List.Forall2 r s t -> r (nth x s k) (nth y t k).
Proof. by move=> xy st; elim: st k => [|? ? ? ? ? _ IH] [|k] //=. Qed.

Section Tables.
Variable F : realFieldType.
Implicit Types (x : F) (a b : table).

(** * Entries *)

Lemma table_stored m n (A : 'M[F]_(m, n)) a : is_table A a -> is_table A (stored m n a).
Proof. by move=> Aa i j; rewrite /stored /entry_of !nth_mkseq. Qed.

Lemma number_entry m n (A : 'M[F]_(m, n)) a (i : 'I_m) (j : 'I_n) i' j' :
  is_table A a -> computes (i : nat) i' -> computes (j : nat) j' ->
  is_number (A i j) (entry a i' j').
Proof. by move=> Aa <- <-. Qed.

Lemma table_by_entries key m n (formula : 'I_m -> 'I_n -> F) a :
  (forall (i : 'I_m) i', computes (i : nat) i' -> forall (j : 'I_n) j', computes (j : nat) j' ->
     is_number (formula i j) (a i' j')) ->
  is_table (matrix_of_fun key formula) (stored m n a).
Proof. by move=> entries; apply: table_stored => i j; rewrite mxE; apply: entries. Qed.

Lemma table_listed m n (rows : seq (seq F)) listed :
  List.Forall2 (List.Forall2 (@is_number F)) rows listed ->
  is_table (matrix_of rows : 'M_(m, n)) (entry_of listed).
Proof.
by move=> same i j; rewrite mxE; apply: nth_related (number_0 F) _; apply: nth_related same.
Qed.

Lemma table_exists m n a : exists A : 'M[F]_(m, n), is_table A a.
Proof. by exists (\matrix_(i, j) of_Q (a i j)) => i j; rewrite mxE. Qed.

(** * Constants and blocks *)

Lemma table_constant m n x q : is_number x q -> is_table (const_mx x : 'M_(m, n)) (constant q).
Proof. by move=> xq i j; rewrite mxE. Qed.

Lemma table_0 m n : is_table (0 : 'M[F]_(m, n)) (constant (qnat 0)).
Proof. exact/table_constant/number_0. Qed.

Lemma table_scalar n x q : is_number x q -> is_table (x%:M : 'M_n) (scalar q).
Proof. by move=> xq i j; rewrite mxE mulrb; apply: number_if (number_0 F). Qed.

Lemma table_diagonal n (d : 'rV[F]_n) a : is_table d a -> is_table (diag_mx d) (diagonal a).
Proof. by move=> da i j; rewrite mxE mulrb; apply: number_if (da 0 i) (number_0 F). Qed.

Lemma table_transposed m n (A : 'M[F]_(m, n)) a : is_table A a -> is_table A^T (transposed a).
Proof. by move=> Aa i j; rewrite mxE; apply: Aa. Qed.

Lemma table_upper m m' n (A : 'M[F]_(m + m', n)) a : is_table A a -> is_table (usubmx A) a.
Proof. by move=> Aa i j; rewrite mxE; apply: Aa. Qed.

Lemma table_left m n n' (A : 'M[F]_(m, n + n')) a : is_table A a -> is_table (lsubmx A) a.
Proof. by move=> Aa i j; rewrite mxE; apply: Aa. Qed.

Lemma table_lower m m' n (A : 'M[F]_(m + m', n)) a :
  is_table A a -> is_table (dsubmx A) (shifted m 0 a).
Proof. by move=> Aa i j; rewrite mxE; apply: Aa. Qed.

Lemma table_right m n n' (A : 'M[F]_(m, n + n')) a :
  is_table A a -> is_table (rsubmx A) (shifted 0 n a).
Proof. by move=> Aa i j; rewrite mxE; apply: Aa. Qed.

Lemma table_stacked m m' n (A : 'M[F]_(m, n)) (B : 'M_(m', n)) a b :
  is_table A a -> is_table B b -> is_table (col_mx A B) (stacked m a b).
Proof. by move=> Aa Bb i j; rewrite mxE /stacked; case: splitP => k ->; rewrite ?addKn. Qed.

(** * Arithmetic *)

Lemma table_negated m n (A : 'M[F]_(m, n)) a : is_table A a -> is_table (- A) (negated a).
Proof. by move=> Aa i j; rewrite mxE; apply: number_opp. Qed.

Lemma table_scaled m n x q (A : 'M[F]_(m, n)) a :
  is_number x q -> is_table A a -> is_table (x *: A) (scaled q a).
Proof. by move=> xq Aa i j; rewrite mxE; apply: number_mul. Qed.

Lemma table_added m n (A B : 'M[F]_(m, n)) a b :
  is_table A a -> is_table B b -> is_table (A + B) (added m n a b).
Proof. by move=> Aa Bb; apply: table_stored => i j; rewrite mxE; apply: number_add. Qed.

Lemma table_multiplied m n p (A : 'M[F]_(m, n)) (B : 'M_(n, p)) a b :
  is_table A a -> is_table B b -> is_table (A *m B) (multiplied m n p a b).
Proof.
move=> Aa Bb; apply: table_stored => i j; rewrite mxE.
by apply: number_sum => k _ <-; apply: number_mul.
Qed.

(** * Determinant and inverse *)

Lemma computes_is_zero x q : is_number x q -> computes (x == 0) (is_zero q).
Proof. by move=> xq; apply: computes_eq (number_0 F). Qed.

Lemma table_minor n (A : 'M[F]_n) a i j :
  is_table A a -> is_table (row' i (col' j A)) (minor i j a).
Proof. by move=> Aa k k'; rewrite !mxE; apply: Aa. Qed.

Lemma number_with_sign k x q : is_number x q -> is_number ((-1) ^+ k * x) (with_sign k q).
Proof. by apply: number_mul; apply: number_power (number_opp (number_1 F)) _. Qed.

Lemma number_determinant n (A : 'M[F]_n) a : is_table A a -> is_number (\det A) (determinant n a).
Proof.
elim: n A a => [|n IH] A a Aa; first by rewrite det_mx00; apply: number_1.
rewrite (expand_det_row _ ord0); apply: number_sum => j _ <- /=.
have := Aa ord0 j; rewrite -(computes_is_zero (Aa ord0 j)).
case: eqP => [->|_ pivot]; first by rewrite mul0r.
exact/(number_mul pivot)/number_with_sign/IH/(table_minor ord0).
Qed.

Lemma computes_invertible n (A : 'M[F]_n) a :
  is_table A a -> computes (invertible A) (is_invertible n a).
Proof. by move=> /number_determinant/computes_is_zero det; rewrite unitmxE unitfE det. Qed.

Lemma table_inverted n (A : 'M[F]_n) a : is_table A a -> is_table (invmx A) (inverted n a).
Proof.
move=> Aa; rewrite /invmx /inverted (computes_invertible Aa) /is_invertible; case: ifP => // _.
apply/table_stored/table_scaled => [|i j]; first exact/number_inv/number_determinant.
by rewrite mxE; apply/number_with_sign/number_determinant/table_minor.
Qed.

(** * Elimination and rank *)

Definition eliminate m n (A : 'M[F]_(m, n)) i j := A - col j A *m ((A i j)^-1 *: row i A).

Lemma eliminateE m n (A : 'M[F]_(m, n)) i j k k' :
  eliminate A i j k k' = A k k' - A k j * ((A i j)^-1 * A i k').
Proof. by rewrite !mxE big_ord1 !mxE. Qed.

Lemma table_eliminated m n (A : 'M[F]_(m, n)) a i j :
  is_table A a -> is_table (eliminate A i j) (eliminated m n a i j).
Proof.
move=> Aa; apply: table_stored => k k'; rewrite eliminateE.
exact/(number_add (Aa _ _))/number_opp/(number_mul (Aa _ _))/(number_mul (number_inv (Aa _ _))).
Qed.

Lemma rank_eliminate m n (A : 'M[F]_(m, n)) i j :
  A i j != 0 -> \rank A = (\rank (eliminate A i j)).+1.
Proof.
move=> pivot; set B := eliminate A i j; apply/eqP; rewrite eqn_leq; apply/andP; split.
  rewrite -[A in \rank A](subrK (col j A *m ((A i j)^-1 *: row i A))) -[X in (_ <= X)%nat]addn1.
  by apply: leq_trans (mxrank_add _ _) _; rewrite leq_add2l mulmx_max_rank.
have B_in_A : (B <= A)%MS.
  by apply: addmx_sub; rewrite ?eqmx_opp // mulmx_sub // scalemx_sub // row_sub.
rewrite (ltn_leqif (mxrank_leqif_sup B_in_A)).
apply: contra (pivot) => /submxP[C /matrixP/(_ i j)->].
by rewrite mxE big1 // => k _; rewrite eliminateE mulVf ?mulr1 ?subrr ?mulr0.
Qed.

Lemma pivotsP m n (A : 'M[F]_(m, n)) a : is_table A a ->
  if pivots m n a is at_ :: _
  then exists (i : 'I_m) (j : 'I_n), at_ = (i : nat, j : nat) /\ A i j != 0
  else A = 0.
Proof.
move=> Aa.
have nonzero (i : 'I_m) (j : 'I_n) : ((i : nat, j : nat) \in pivots m n a) = (A i j != 0).
  by rewrite mem_filter -(computes_is_zero (Aa i j)) allpairs_f ?andbT // mem_iota ltn_ord.
case found: (pivots m n a) => [|at_ rest].
  by apply/matrixP => i j; apply/eqP; rewrite mxE -[_ == _]negbK -nonzero found.
have listed := mem_head at_ rest; rewrite -found in listed; move: (listed).
rewrite mem_filter => /andP[_ /allpairsP[[i j]]]; rewrite !mem_iota /= => -[im jn same].
by exists (Ordinal im), (Ordinal jn); rewrite -nonzero /= -same.
Qed.

Lemma computes_rank m n (A : 'M[F]_(m, n)) a :
  is_table A a -> computes (\rank A) (rank_within m m n a).
Proof.
suff within steps : (\rank A <= steps)%nat -> is_table A a -> \rank A = rank_within steps m n a.
  exact/within/rank_leq_row.
elim: steps A a => [|steps IH] A a; first by rewrite leqn0 => /eqP.
move=> + Aa /=; case: (pivots m n a) (pivotsP Aa) => [->|at_ _ [i [j [-> pivot]]]].
  by rewrite mxrank0.
by rewrite (rank_eliminate pivot) => /IH/(_ (table_eliminated i j Aa))->.
Qed.

(** * The projector onto a null space *)

Section Projectors.
Variables (n : nat) (A : 'M[F]_n).

Lemma row_length_eq0 (v : 'rV[F]_n) : (v *m v^T) 0 0 = 0 -> v = 0.
Proof.
move=> null; apply/trmx_inj; rewrite trmx0; apply: (pd_form_eq0 (pd_scalar n ltr01)).
by rewrite /form trmxK mulmx1.
Qed.

(** P is symmetric, moves a vector only along A's rows, and kills the first k of them. *)
Definition projects k (P : 'M[F]_n) :=
  [/\ P^T = P, (1%:M - P <= A)%MS, P *m P = P & forall i : 'I_n, (i < k)%nat -> row i A *m P = 0].

Lemma projects_next (i : 'I_n) P (v := row i A *m P) :
  projects i P -> projects i.+1 (P - v^T *m (((v *m v^T) 0 0)^-1 *: v)).
Proof.
case=> sym along idempotent killed; set c := _^-1; set Q := v^T *m _.
have vP : v *m P = v by rewrite -mulmxA idempotent.
have Pv : P *m v^T = v^T by rewrite -sym -trmx_mul vP.
have vQ : v *m Q = v.
  rewrite mulmxA [v *m v^T]mx11_scalar mul_scalar_mx scalerA.
  have [/row_length_eq0 null|/mulfV->] := eqVneq ((v *m v^T) 0 0) 0; last exact: scale1r.
  by rewrite null scaler0.
have PQ : P *m Q = Q by rewrite mulmxA Pv.
split=> [|||j].
- by rewrite linearB /= sym trmx_mul trmxK linearZ /= -scalemxAl scalemxAr.
- rewrite opprB addrCA addmx_sub // mulmx_sub // scalemx_sub // /v -[P](subKr 1%:M) mulmxBr mulmx1.
  by rewrite addmx_sub ?row_sub // eqmx_opp mulmx_sub.
- by rewrite mulmxBl !mulmxBr idempotent PQ -!mulmxA -!scalemxAl vP vQ subrr subr0.
rewrite mulmxBr -PQ mulmxA ltnS leq_eqVlt => /predU1P[/val_inj->|/killed->]; last first.
  by rewrite mul0mx subrr.
by rewrite vQ subrr.
Qed.

Lemma projector_exists a k : is_table A a -> (k <= n)%nat ->
  exists2 P, projects k P & is_table P (projector n a k).
Proof.
move=> Aa; elim: k => [_|k IH kn].
  exists 1%:M; last exact/table_scalar/number_1.
  by split; rewrite ?trmx1 ?mulmx1 // subrr sub0mx.
have [P /(@projects_next (Ordinal kn)) next Pp] := IH (ltnW kn); eexists; first exact: next.
have ith : is_table (row (Ordinal kn) A) (fun _ => a k) by move=> i j; rewrite mxE; apply: Aa.
have vv := table_multiplied ith Pp; have vT := table_transposed vv.
apply/(table_added Pp)/table_negated/(table_multiplied vT); apply: table_scaled (vv).
exact/number_inv/(table_multiplied vv vT).
Qed.

Lemma projects_unique P : projects n P -> null_projector A = P.
Proof.
case=> sym along _ killed; rewrite /null_projector; move: (eq_row_base A) (row_base_free A).
move: (row_base A) => B same free; have gram : invertible (B *m B^T).
  rewrite -row_free_unit; apply: inj_row_free => v null; apply/eqP.
  rewrite -(mulmx_free_eq0 _ free); apply/eqP/row_length_eq0.
  by rewrite trmx_mul !mulmxA -(mulmxA v) null mul0mx mxE.
have AP : A *m P = 0 by apply/row_matrixP => i; rewrite row_mul row0 killed.
have BP : B *m P = 0 by apply/sub_kermxP; rewrite same; apply/sub_kermxP.
move: along; rewrite -same => /submxP[C] /(congr1 trmx).
rewrite linearB /= trmx1 sym trmx_mul => range.
rewrite -[RHS](subKr 1%:M) range -mulmxA; congr (_ - _ *m _); apply: (canLR (mulKmx gram)).
by rewrite -mulmxA -range mulmxBr BP subr0 mulmx1.
Qed.

Lemma table_projector a : is_table A a -> is_table (null_projector A) (projector n a n).
Proof. by move=> /projector_exists/(_ (leqnn n))[P /projects_unique->]. Qed.

End Projectors.

End Tables.
