(** What the structures of Tables.v compute, as sums in an ordered field.

    dot r x    the product of the sparse vector r with x *)

From Coq Require Import ZArith FMapPositive.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint ssrZ zify ring.
From JHF Require Import Tables Meaning.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.

(** More lemmas that MathComp has renamed; see Renamed.v. *)
Definition ler_normD := ltac:(first [exact @ler_normD | exact @ler_norm_add]).
Definition ler_pM2r := ltac:(first [exact @ler_pM2r | exact @ler_pmul2r]).
Definition ler_wpM2r := ltac:(first [exact @ler_wpM2r | exact @ler_wpmul2r]).
Definition ler_pdivrMr := ltac:(first [exact @ler_pdivrMr | exact @ler_pdivr_mulr]).
Definition ler_pdivlMr := ltac:(first [exact @ler_pdivlMr | exact @ler_pdivl_mulr]).

(** * Lists *)

Lemma eqbE (a b : Z) : Z.eqb a b = (a == b).
Proof. by []. Qed.

Lemma mem_counting first count k :
  (k \in counting first count) = Z.leb first k && Z.ltb k (Z.add first (Z.of_nat count)).
Proof.
by elim: count first => [|count IH] first; rewrite [counting _ _]/= ?in_nil ?inE ?IH -?eqbE; lia.
Qed.

Lemma mem_range n k : (k \in range n) = is_below n k.
Proof. by rewrite mem_counting /is_below; lia. Qed.

Lemma range_uniq n : uniq (range n).
Proof.
rewrite /range; elim: (Z.to_nat n) Z0 => //= count IH first.
by rewrite IH mem_counting; lia.
Qed.

Lemma range_double n : perm_eq (range (Z.add n n)) (range n ++ map (Z.add n) (range n)).
Proof.
have shifted k : (k \in map (Z.add n) (range n)) = is_below n (Z.sub k n).
  rewrite -mem_range -[RHS](mem_map (fun a b => proj1 (Z.add_cancel_l a b n))).
  by rewrite Zplus_minus.
apply: uniq_perm => [||k]; rewrite ?range_uniq //; last first.
  by rewrite mem_cat shifted !mem_range /is_below; lia.
rewrite cat_uniq map_inj_uniq ?range_uniq ?andbT => [|a b]; last by lia.
by apply/hasPn => k /=; rewrite shifted mem_range /is_below; lia.
Qed.

Lemma largest_ge numbers a : a \in numbers -> Z.le a (largest numbers).
Proof.
rewrite /largest; move: (head _ _) => start.
by elim: numbers => //= b rest IH; rewrite inE => /predU1P[->|/IH]; lia.
Qed.

Lemma least_le numbers a : a \in numbers -> Z.le (least numbers) a.
Proof.
rewrite /least; move: (head _ _) => start.
by elim: numbers => //= b rest IH; rewrite inE => /predU1P[->|/IH]; lia.
Qed.

Lemma are_equalP r s : are_equal r s -> r = s.
Proof. by elim: r s => [|a r IH] [|b s] //= /andP[/Z.eqb_eq-> /IH->]. Qed.

Lemma groupedE A (pairs : seq (Z * A)) k : grouped pairs k = [seq p.2 | p <- pairs & p.1 == k].
Proof.
rewrite /grouped; elim: pairs => [|p pairs IH] /=; rewrite {1}/get_or /get.
  by rewrite PositiveMap.gempty.
have [->|other] := eqVneq p.1 k; first by rewrite PositiveMap.gss IH.
rewrite PositiveMap.gso // => same; case/eqP: other.
by move: (p.1) k same {IH} => [|a|a] [|b|b] // [->].
Qed.

Local Open Scope ring_scope.

Section Sums.
Context {F : realFieldType}.
Local Notation of_Z := (@of_Z F).
Implicit Types (r : vector) (x y : Z -> F).

(** * Whole numbers *)

Lemma of_Z0 : of_Z Z0 = 0. Proof. by []. Qed.
Lemma of_ZD a b : of_Z (Z.add a b) = of_Z a + of_Z b.
Proof. by rewrite /Meaning.of_Z -intrD; congr (_%:~R); lia. Qed.
Lemma of_ZN a : of_Z (Z.opp a) = - of_Z a.
Proof. by rewrite /Meaning.of_Z -mulrNz; congr (_%:~R); lia. Qed.
Lemma of_ZB a b : of_Z (Z.sub a b) = of_Z a - of_Z b.
Proof. by rewrite -of_ZN -of_ZD. Qed.
Lemma of_ZM a b : of_Z (Z.mul a b) = of_Z a * of_Z b.
Proof. by rewrite /Meaning.of_Z -intrM; congr (_%:~R); lia. Qed.
Lemma of_Z_abs a : of_Z (Z.abs a) = `|of_Z a|.
Proof. by rewrite /Meaning.of_Z -intr_norm; congr (_%:~R); lia. Qed.
Definition of_ZE := (of_Z0, of_ZD, of_ZN, of_ZB, of_ZM, of_Z_abs).

Lemma of_Z_le a b : Z.leb a b = (of_Z a <= of_Z b).
Proof. by rewrite ler_int; lia. Qed.
Lemma of_Z_lt a b : Z.ltb a b = (of_Z a < of_Z b).
Proof. by rewrite ltr_int; lia. Qed.
Lemma of_Z_pos p : 0 < of_Z (Zpos p).
Proof. by rewrite -of_Z0 -of_Z_lt. Qed.

Lemma of_Z_total I (s : seq I) f : of_Z (total (map f s)) = \sum_(i <- s) of_Z (f i).
Proof. by elim: s => [|i s IH]; rewrite ?big_nil ?big_cons //= of_ZD IH. Qed.

(** * Sparse vectors *)

Definition dot r x := \sum_(e <- r) of_Z e.2 * x e.1.

Lemma of_Z_product r (x : Z -> Z) : of_Z (product r x) = dot r (of_Z \o x).
Proof. by rewrite of_Z_total; apply: eq_bigr => e _; rewrite of_ZM. Qed.

Lemma dot_nil x : dot [::] x = 0. Proof. exact: big_nil. Qed.
Lemma dot_cons e r x : dot (e :: r) x = of_Z e.2 * x e.1 + dot r x. Proof. exact: big_cons. Qed.
Lemma dot_cat r s x : dot (r ++ s) x = dot r x + dot s x. Proof. exact: big_cat. Qed.

Lemma dot_flatten I (s : seq I) (f : I -> vector) x :
  dot (flatten (map f s)) x = \sum_(i <- s) dot (f i) x.
Proof. by rewrite /dot big_flatten big_map. Qed.

Lemma dot_scaled a r x : dot (scaled a r) x = of_Z a * dot r x.
Proof. by rewrite /dot big_map mulr_sumr; apply: eq_bigr => e _; rewrite of_ZM mulrA. Qed.

Lemma dot_negated r x : dot (scaled (Zneg xH) r) x = - dot r x.
Proof. by rewrite dot_scaled (of_ZN (Zpos xH)) mulN1r. Qed.

Lemma dot_merged r x : dot (merged r) x = dot r x.
Proof.
rewrite /merged; set sorted := sort _ r.
have <- : dot sorted x = dot r x by apply: perm_big; rewrite perm_sort.
elim: sorted => //= e s; rewrite dot_cons => <-.
case: (foldr _ _ _) => [|next rest] /=; first by rewrite dot_cons.
by case: Z.eqb_spec => [same|_]; rewrite !dot_cons //= of_ZD mulrDl addrA same.
Qed.

Lemma dot_linear r a x y : dot r (fun k => a * x k - y k) = a * dot r x - dot r y.
Proof. by rewrite /dot mulr_sumr -sumrB; apply: eq_bigr => e _; rewrite mulrBr mulrCA. Qed.

(** A sum may be taken key by key. *)
Lemma sum_by_key (I : eqType) (s : seq I) (key : I -> Z) keys (f : I -> F) :
  uniq keys -> {in s, forall i, key i \in keys} ->
  \sum_(k <- keys) \sum_(i <- s | key i == k) f i = \sum_(i <- s) f i.
Proof.
move=> unique inside; under eq_bigr do rewrite big_mkcond.
rewrite exchange_big; apply: eq_big_seq => i /inside listed.
rewrite (bigD1_seq (key i)) //= eqxx big1 ?addr0 // => k.
by rewrite eq_sym => /negPf->.
Qed.

Lemma term_le_sum (I : eqType) (s : seq I) (f : I -> F) i :
  {in s, forall j, 0 <= f j} -> i \in s -> f i <= \sum_(j <- s) f j.
Proof.
move=> ge0 listed; rewrite (big_rem i listed) -subr_ge0 /= addrC addKr big_seq.
by apply: sumr_ge0 => j /mem_rem /ge0.
Qed.

Lemma has_maximum (keys : seq Z) x k :
  k \in keys -> exists2 m, m \in keys & {in keys, forall j, x j <= x m}.
Proof.
rewrite -index_mem => listed.
have [m _ most] := @arg_maxP _ _ _ (Ordinal listed) predT (fun i => x (nth Z0 keys i)) isT.
exists (nth Z0 keys m) => [|j /(nthP Z0)[i small <-]]; first exact: mem_nth.
exact: (most (Ordinal small)).
Qed.

End Sums.
