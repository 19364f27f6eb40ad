(** Deciding statements about matrices whose entries are known.

    decides P v  P is true if v is Some true, and false if v is Some false. None says nothing
    hints        matrices to try for a variable, a number being a 1 × 1 matrix

    A quantifier over vertices is decided by trying them all. One over matrices or numbers is
    settled only if a hint is an example or a counterexample, so a wrong hint gives None. *)

From Coq Require Import QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import Renamed Vocabulary Forms Cases Numbers Tabulation.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Definition verdict := option bool.
Definition decides (P : Prop) (v : verdict) := if v is Some b then if b then P else ~ P else True.

(** * Kleene's connectives *)

Definition is_proof (v : verdict) := v == Some true.
Definition is_disproof (v : verdict) := v == Some false.
Definition verdict_of (proved disproved : bool) : verdict :=
  if proved then Some true else if disproved then Some false else None.

Definition denied (v : verdict) : verdict := omap negb v.
Definition agreed (v w : verdict) := if (v, w) is (Some b, Some c) then Some (b == c) else None.

(** The second verdict is computed only if the first leaves the matter open. *)
Definition both v (later : unit -> verdict) :=
  if is_disproof v then v else
  let w := later tt in verdict_of (is_proof v && is_proof w) (is_disproof w).
Definition either v later := denied (both (denied v) (denied \o later)).

Lemma proved P v : decides P v -> is_proof v -> P.
Proof. by case: v => [[]|]. Qed.

Lemma disproved P v : decides P v -> is_disproof v -> ~ P.
Proof. by case: v => [[]|]. Qed.

Lemma decides_by (P : Prop) (yes no : bool) :
  (yes -> P) -> (no -> ~ P) -> decides P (verdict_of yes no).
Proof. by case: yes; case: no => /=; auto. Qed.

Section Connectives.
Variables (P Q : Prop) (v w : verdict).

Lemma decides_not : decides P v -> decides (~ P) (denied v).
Proof. by case: v => [[]|] /=; tauto. Qed.

Lemma decides_and : decides P v -> decides Q w -> decides (P /\ Q) (both v (fun=> w)).
Proof. by case: v w => [[]|] [[]|] /=; tauto. Qed.

Lemma decides_or : decides P v -> decides Q w -> decides (P \/ Q) (either v (fun=> w)).
Proof. by case: v w => [[]|] [[]|] /=; tauto. Qed.

Lemma decides_implies :
  decides P v -> decides Q w -> decides (P -> Q) (either (denied v) (fun=> w)).
Proof. by case: v w => [[]|] [[]|] /=; tauto. Qed.

Lemma decides_iff : decides P v -> decides Q w -> decides (P <-> Q) (agreed v w).
Proof. by case: v w => [[]|] [[]|] /=; tauto. Qed.

(** The next three turn a word into statements that are easier to decide. *)
Lemma decides_equivalent : (P <-> Q) -> decides Q w -> decides P w.
Proof. by case: w => [[]|] /=; tauto. Qed.

Lemma decides_provided (C : Prop) : (C -> (P <-> Q)) -> decides C v -> decides Q w ->
  decides P (if is_proof v then w else None).
Proof. by case: v w => [[]|] [[]|] /=; tauto. Qed.

Lemma decides_between (C : Prop) : (C -> P) -> (Q -> ~ P) -> decides C v -> decides Q w ->
  decides P (verdict_of (is_proof v) (is_proof w)).
Proof. by case: v w => [[]|] [[]|] /=; tauto. Qed.

End Connectives.

Lemma and3_iff (P Q S : Prop) : [/\ P, Q & S] <-> P /\ Q /\ S.
Proof. by split=> [[]|[? []]]. Qed.

Lemma and4_iff (P Q S T : Prop) : [/\ P, Q, S & T] <-> P /\ [/\ Q, S & T].
Proof. by split=> [[]|[? []]]. Qed.

Lemma and5_iff (P Q S T U : Prop) : [/\ P, Q, S, T & U] <-> P /\ [/\ Q, S, T & U].
Proof. by split=> [[]|[? []]]. Qed.

Lemma decides_reflected (P : Prop) b c : reflect P b -> computes b c -> decides P (Some c).
Proof. by move=> + <-; case. Qed.

(** * Quantifiers *)

Fixpoint for_all C (is_complete : bool) (codes : seq C) (v : C -> verdict) :=
  if codes is c :: rest then both (v c) (fun=> for_all is_complete rest v)
  else verdict_of is_complete false.
Definition for_some C is_complete (codes : seq C) v :=
  denied (for_all is_complete codes (fun c => denied (v c))).

Lemma for_allE C is_complete (codes : seq C) v : for_all is_complete codes v =
  verdict_of (is_complete && all (is_proof \o v) codes) (has (is_disproof \o v) codes).
Proof.
elim: codes => [|c rest /= ->]; first by case: is_complete.
case: (v c) => [[]|]; case: is_complete; case every: all; case some: has => //=.
by elim: rest every some => //= d rest IH; case: (v d) => [[]|].
Qed.

(** Each code stands for some member of T; if the list is complete, each member has one in it. *)
Record lists T C (stands_for : T -> C -> Prop) (is_complete : bool) (codes : seq C) : Prop := {
  has_member : forall p, has p codes -> exists x c, stands_for x c /\ p c;
  has_code : is_complete -> forall p, all p codes -> forall x, exists2 c, stands_for x c & p c
}.

Section Quantifiers.
Variables (T C : Type) (stands_for : T -> C -> Prop) (is_complete : bool) (codes : seq C).
Hypothesis listed : lists stands_for is_complete codes.
Variables (P : T -> Prop) (v : C -> verdict).
Hypothesis each : forall x c, stands_for x c -> decides (P x) (v c).

Lemma decides_forall : decides (forall x, P x) (for_all is_complete codes v).
Proof.
rewrite for_allE; apply: decides_by.
  by case/andP=> /(has_code listed) coded /coded + x => /(_ x)[c /each/proved].
by case/(has_member listed)=> x [c [/each/disproved refuted /refuted]] + /(_ x).
Qed.

Lemma decides_exists : decides (exists x, P x) (for_some is_complete codes v).
Proof.
rewrite /for_some for_allE /verdict_of; case: ifP => [|_].
  case/andP=> /(has_code listed) coded /coded all_fail [x]; have [c /each] := all_fail x.
  by rewrite /=; case: (v c) => [[]|].
case: ifP => // /(has_member listed)[x [c [/each]]] /=.
by case: (v c) => [[]|] //; exists x.
Qed.

End Quantifiers.

Lemma lists_vertices n : lists (fun (i : 'I_n) k => computes (i : nat) k) true (iota 0 n).
Proof.
split=> [p /hasP[k]|_ p /allP every i]; last by exists (i : nat); rewrite // every // mem_iota /=.
by rewrite mem_iota /= => kn; exists (Ordinal kn), k.
Qed.

Lemma lists_some T C (stands_for : T -> C -> Prop) codes :
  (forall c, exists x, stands_for x c) -> lists stands_for false codes.
Proof.
move=> member; split=> // p; elim: codes => //= c rest IH /orP[|//].
by have [x] := member c; exists x, c.
Qed.

Definition hints := seq (seq (seq Q)).
Definition width (rows : seq (seq Q)) := size (head [::] rows).
Definition of_shape m n (given : hints) : seq table :=
  constant (qnat 0) :: [seq entry_of rows | rows <- given & (size rows == m) && (width rows == n)].

Lemma lists_matrices F m n given : lists (@is_table F m n) false (of_shape m n given).
Proof. exact/lists_some/table_exists. Qed.

Lemma lists_numbers F given : lists (@is_number F) false [seq a 0 0 | a <- of_shape 1 1 given]%nat.
Proof. by apply: lists_some => q; exists (of_Q q). Qed.

Lemma lists_sizes given : lists (@eq nat) false (undup (map width given)).
Proof. by apply: lists_some => n; exists n. Qed.

(** * Booleans and natural numbers *)

Lemma computes_1 (A B : Type) (f : A -> B) x x' : computes x x' -> computes (f x) (f x').
Proof. by move->. Qed.

Lemma computes_2 (A B C : Type) (f : A -> B -> C) x x' y y' :
  computes x x' -> computes y y' -> computes (f x y) (f x' y').
Proof. by move=> -> ->. Qed.

Section Vertices.
Variables (n : nat) (P : pred 'I_n) (p : pred nat).
Hypothesis Pp : forall (i : 'I_n) k, computes (i : nat) k -> computes (P i) (p k).

Lemma enum_computed : map val (enum P) = filter p (iota 0 n).
Proof.
rewrite -val_enum_ord filter_map enumT /enum_mem; congr map.
by apply: eq_filter => i; apply: Pp.
Qed.

Lemma computes_card : computes #|P| (count p (iota 0 n)).
Proof. by rewrite /computes cardE -size_filter -enum_computed size_map. Qed.

Lemma computes_exists : computes [exists i, P i] (has p (iota 0 n)).
Proof. by rewrite /computes has_count -computes_card; apply/existsP/card_gt0P. Qed.

End Vertices.

Lemma computes_forall n (P : pred 'I_n) p :
  (forall (i : 'I_n) k, computes (i : nat) k -> computes (P i) (p k)) ->
  computes [forall i, P i] (all p (iota 0 n)).
Proof.
move=> Pp; apply: negb_inj; rewrite negb_forall -has_predC.
by apply: computes_exists => i k /Pp ->.
Qed.

(** * Paths and components *)

Fixpoint searched n (edge : rel nat) depth seen i : seq nat :=
  if i \in seen then seen else
  if depth is less.+1 then foldl (searched n edge less) (i :: seen) (filter (edge i) (iota 0 n))
  else seen.
Definition reaches n edge i j := j \in searched n edge n [::] i.
Definition is_first n edge i := head i (filter (reaches n edge i) (iota 0 n)) == i.

Section Paths.
Variables (n : nat) (e : rel 'I_n) (edge : rel nat).
Hypothesis edges : forall (i : 'I_n) i', computes (i : nat) i' ->
  forall (j : 'I_n) j', computes (j : nat) j' -> computes (e i j) (edge i' j').

Lemma dfs_computed depth seen i :
  map val (dfs (rgraph e) depth seen i) = searched n edge depth (map val seen) i.
Proof.
elim: depth seen i => [|depth IH] seen i /=; rewrite (mem_map val_inj); case: ifP => // _.
rewrite -(enum_computed (edges (erefl (i : nat)))) -/(rgraph e i).
rewrite -[_ :: map _ _]/(map val (i :: seen)).
by elim: (rgraph e i) (i :: seen) => //= j rest IH' so_far; rewrite IH' IH.
Qed.

Lemma computes_connect (i j : 'I_n) i' j' : computes (i : nat) i' -> computes (j : nat) j' ->
  computes (connect e i j) (reaches n edge i' j').
Proof.
move=> <- <-; rewrite /computes /reaches -(dfs_computed n [::]).
by rewrite (mem_map val_inj) /connect card_ord.
Qed.

Lemma computes_roots (i : 'I_n) k :
  computes (i : nat) k -> computes (roots e i) (is_first n edge k).
Proof.
move=> <-; rewrite /computes /is_first -(@enum_computed _ (connect e i)) => [|j k']; last first.
  exact: computes_connect.
by rewrite /roots /= /fingraph.root /pick; case: (enum _) => [|? ?] /=; rewrite ?eqxx.
Qed.

Lemma computes_components : computes (n_comp e predT) (count (is_first n edge) (iota 0 n)).
Proof. by apply: computes_card => i k /computes_roots <-; apply: andbT. Qed.

End Paths.

(** * Matrices *)

Definition are_equal m n (a b : table) :=
  all (fun i => all (fun j => Qeq_bool (a i j) (b i j)) (iota 0 n)) (iota 0 m).

(** Symmetric elimination. A row that is not zero must have a positive pivot on the diagonal. *)
Fixpoint semidefinite steps n (a : table) : verdict :=
  if pivots n n a isn't (i, _) :: _ then Some true else
  if ~~ qless (qnat 0) (a i i) then Some false else
  if steps is fewer.+1 then semidefinite fewer n (eliminated n n a i i) else None.

Section Matrices.
Variable F : realFieldType.

Lemma computes_equal m n (A B : 'M[F]_(m, n)) a b :
  is_table A a -> is_table B b -> computes (A == B) (are_equal m n a b).
Proof.
move=> Aa Bb; transitivity [forall i, [forall j, A i j == B i j]].
  by apply/eqP/'forall_'forall_eqP => /matrixP.
by apply: computes_forall => i _ <-; apply: computes_forall => j _ <-; apply: computes_eq.
Qed.

Variable n : nat.
Implicit Types (A B X P : 'M[F]_n) (x : 'cV[F]_n).

Lemma form_unit A i x : form A (delta_mx i 0) x = (A *m x) i 0.
Proof. by rewrite /form trmx_delta -mulmxA -rowE mxE. Qed.

Lemma form_units A i : form A (delta_mx i 0) (delta_mx i 0) = A i i.
Proof. by rewrite form_unit -colE mxE. Qed.

Lemma psd_pivot A i j : psd A -> A i j != 0 -> 0 < A i i.
Proof.
move=> A_psd nonzero; rewrite lt_def -form_units A_psd.2 andbT; apply: contra nonzero.
move=> /eqP/(psd_form_eq0 A_psd)/colP/(_ j).
by rewrite -colE !mxE (symmetric_entry _ _ A_psd.1) => ->.
Qed.

Lemma eliminate_symmetric A i : A^T = A -> (eliminate A i i)^T = eliminate A i i.
Proof.
move=> sym; apply/matrixP => j k; rewrite mxE !eliminateE.
rewrite (symmetric_entry j k sym) (symmetric_entry i k sym) (symmetric_entry i j sym).
by move: (A i i)^-1 => ?; ring.
Qed.

Lemma form_eliminate A i x : A^T = A ->
  form (eliminate A i i) x x = form A x x - (A i i)^-1 * form A (delta_mx i 0) x ^+ 2.
Proof.
move=> sym; rewrite form_add form_opp -scalemxAr form_scale expr2 -{1}(form_comm x _ sym).
rewrite /form trmx_delta colE rowE; congr (_ - _ * _).
by rewrite -!mulmxA (mulmxA A) (mulmxA x^T) mxE big_ord1.
Qed.

Lemma psd_eliminate A i : A^T = A -> 0 < A i i -> psd A <-> psd (eliminate A i i).
Proof.
move=> sym pivot; split=> -[_ ge0]; split=> [|x]; rewrite ?eliminate_symmetric //; last first.
  apply: le_trans (ge0 x) _; rewrite form_eliminate // -subr_ge0 subKr.
  by rewrite mulr_ge0 ?sqr_ge0 // invr_ge0 ltW.
set e : 'cV[F]_n := delta_mx i 0; have := ge0 (x + (- form A e x / A i i) *: e).
rewrite form_addr form_scaler !(form_comm (x + _) _ sym) !form_addr !form_scaler.
rewrite (form_comm x e sym) form_units form_eliminate // -/e; congr (0 <= _).
by field; apply: lt0r_neq0.
Qed.

Lemma decides_semidefinite steps A a :
  A^T = A -> is_table A a -> decides (psd A) (semidefinite steps n a).
Proof.
have zero : psd (0 : 'M[F]_n) by split=> [|x]; rewrite ?trmx0 // form_null ?mul0mx.
elim: steps A a => [|steps IH] A a sym Aa /=;
  case: (pivots n n a) (pivotsP Aa) => [-> //|at_ _ [i [j [-> nonzero]]]];
  rewrite -(computes_lt (number_0 F) (Aa i i));
  case: ifPn => [/negP no_pivot /psd_pivot/(_ nonzero) //|/negbNE pivot //].
apply: decides_equivalent (psd_eliminate sym pivot) _.
exact: IH (eliminate_symmetric _ sym) (table_eliminated _ _ Aa).
Qed.

Lemma decides_psd A a : is_table A a ->
  decides (psd A) (if are_equal n n (transposed a) a then semidefinite n n a else Some false).
Proof.
move=> Aa; rewrite -(computes_equal (table_transposed Aa) Aa).
by case: eqP => [sym|asymmetric [] //]; apply: decides_semidefinite.
Qed.

Lemma decides_pd A a : is_table A a -> decides (pd A)
  (if are_equal n n (transposed a) a && is_invertible n a then semidefinite n n a else Some false).
Proof.
move=> Aa; rewrite -(computes_equal (table_transposed Aa) Aa) -(computes_invertible Aa).
case: andP => [[/eqP sym A_inv]|no A_pd]; last by apply: no; rewrite A_pd.1 (pd_invertible A_pd).
apply: decides_equivalent (decides_semidefinite n sym Aa).
by split=> [/pd_psd|/pd_iff_invertible[_]] //; apply.
Qed.

Lemma positive_on_null_space_iff A B :
  psd A /\ psd B -> (positive_on_null_space A B <-> pd (B + A)).
Proof. by case=> A_psd B_psd; apply: iff_sym (pd_add_iff B_psd A_psd). Qed.

(** * Eigenvalues *)

Lemma singular_eigenvalue X a : ~~ (invertible (X - a%:M)) -> has_eigenvalue X a 0.
Proof.
rewrite -unitmx_tr unitmxE unitfE negbK => /det0P[v nonzero null]; exists v^T, 0.
split; rewrite ?trmx_eq0 ?nonzero ?mulmx0 ?scaler0 ?scale0r ?addr0 ?subr0 //.
by apply/eqP; rewrite -subr_eq0 -mul_scalar_mx -mulmxBl -trmx_eq0 trmx_mul trmxK null.
Qed.

Lemma outside_01 X :
  (exists a, ~~ (0 <= a <= 1) /\ ~~ (invertible (X - a%:M))) -> ~ spectrum_in_01 X.
Proof. by case=> a [/negP outside /singular_eigenvalue eigen] /(_ _ _ eigen)[]. Qed.

Lemma outside_disk X :
  (exists a, 1 <= a ^+ 2 /\ ~~ (invertible (X - a%:M))) -> ~ radius_below_one X.
Proof.
by case=> a [outside /singular_eigenvalue eigen] /(_ _ _ eigen); rewrite expr0n addr0 ltNge outside.
Qed.

(** Stein's criterion: X contracts the norm of P. *)
Lemma inside_disk X : (exists P, pd P /\ pd (P - X^T *m P *m X)) -> radius_below_one X.
Proof.
case=> P [P_pd loss_pd] a b [x [y [nonzero Xx Xy]]].
have mass A : pd A -> 0 < form A x x + form A y y.
  move=> A_pd; case/orP: nonzero => /A_pd.2 gt0; [rewrite ltr_wpDr | rewrite ltr_wpDl] => //;
    exact: (pd_psd A_pd).2.
rewrite -subr_gt0 -(pmulr_lgt0 _ (mass _ P_pd)); have := mass _ loss_pd; congr (0 < _).
rewrite !form_add !form_opp !form_congruence Xx Xy -scaleNr !form_addr !form_scaler.
rewrite !(form_comm (_ + _) _ P_pd.1) !form_addr !form_scaler (form_comm y x P_pd.1).
by ring.
Qed.

End Matrices.
