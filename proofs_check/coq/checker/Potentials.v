(** What a potential proves of any equations: the checker's two bounds, and its enclosures.

    is_bound b     b turns residuals into errors, and no part of A has a null vector
    is_definite    the form of A is positive *)

From Coq Require Import ZArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint ssrZ zify ring.
From JHF Require Import Renamed Tables Meaning Checker Sums.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Lemma quotient_upP a b t : Z.ltb Z0 b -> Z.le (quotient_up a b) t -> Z.leb a (Z.mul t b).
Proof.
move=> /Z.ltb_lt positive; have := Z.mul_div_le (Z.opp a) b positive.
by rewrite /quotient_up; move: (Z.div _ _) => q; nia.
Qed.

Section Equations.
Variables (F : realFieldType) (size : Z) (A : Z -> vector).
Local Notation of_Z := (@of_Z F).
Local Notation keys := (range size).
Implicit Types (d x : Z -> F).

Lemma dot_without_zeros r x : dot (without_zeros r) x = dot r x.
Proof.
rewrite /dot big_filter big_mkcond; apply: eq_bigr => e _.
by case: Z.eqb_spec => [->|]; rewrite ?of_Z0 ?mul0r.
Qed.

Lemma dot_combination z x :
  dot (combination size A z) x = \sum_(k <- keys) of_Z (z k) * dot (A k) x.
Proof.
by rewrite dot_without_zeros dot_merged dot_flatten; apply: eq_bigr => k _; apply: dot_scaled.
Qed.

Definition form_of (M : Z -> vector) d := \sum_(k <- keys) d k * dot (M k) d.
Definition is_definite := forall d k, k \in keys -> d k != 0 -> 0 < form_of A d.

Lemma squares_lower_the_form squares d : all (is_inside size \o snd) squares ->
  form_of (less_squares A (grouped (flatten (map square_rows squares)))) d <= form_of A d.
Proof.
move=> /allP inside; set rows := flatten _.
pose term (e : Z * (Z * vector)) := d e.1 * dot (scaled e.2.1 e.2.2) d.
have -> : form_of (less_squares A (grouped rows)) d = form_of A d + \sum_(e <- rows) term e.
  rewrite -(@sum_by_key _ _ rows fst keys term (range_uniq _)); last first.
    move=> _ /flatten_mapP[square /inside/allP listed /mapP[e entry ->]].
    by rewrite mem_range; apply/listed/map_f.
  rewrite -big_split; apply: eq_bigr => k _ /=.
  rewrite dot_merged dot_cat dot_flatten groupedE big_map big_filter.
  rewrite mulrDr [in X in _ + X]mulr_sumr.
  by congr (_ + _); apply: eq_bigr => e /eqP<-.
rewrite -subr_ge0 opprD addNKr big_flatten big_map -sumrN; apply: sumr_ge0 => -[a r] _.
have -> : \sum_(e <- square_rows (a, r)) term e = - (`|of_Z a| * dot r d ^+ 2).
  rewrite big_map expr2 {1}/dot mulr_suml mulr_sumr -sumrN; apply: eq_bigr => e _.
  by rewrite /term /= dot_scaled !of_ZE; ring.
by rewrite opprK mulr_ge0 ?sqr_ge0.
Qed.

Section Potential.
Variable v : Z -> Z.
Hypothesis v_positive : forall k, 0 < of_Z (v k).

Record is_bound (bound : (Z -> Z) -> Z) : Prop := {
  bounds_errors : forall d r, {in keys, forall k, `|dot (A k) d| <= of_Z (r k)} ->
    {in keys, forall k, `|d k| <= of_Z (Z.mul (bound r) (v k))};
  has_no_null_vector : forall d, {in keys, forall k, d k = 0 \/ dot (A k) d = 0} ->
    {in keys, forall k, d k = 0}
}.

Let ratio d k := `|d k| / of_Z (v k).

Lemma ratioK d k : ratio d k * of_Z (v k) = `|d k|.
Proof. by rewrite divfK // lt0r_neq0. Qed.

Lemma ratio_ge0 d k : 0 <= ratio d k.
Proof. by rewrite divr_ge0 // ltW. Qed.

Lemma ratio_le d k t : (ratio d k <= t) = (`|d k| <= t * of_Z (v k)).
Proof. exact: ler_pdivrMr. Qed.

(** * The comparison principle *)

Lemma worst_row d m : is_inside size (A m) -> {in keys, forall k, ratio d k <= ratio d m} ->
  ratio d m * of_Z (margin A v m) <= `|dot (A m) d|.
Proof.
move=> /allP inside worst; rewrite -(normrMsign (d m < 0)%R); apply: le_trans (ler_norm _).
rewrite of_Z_total !mulr_sumr !big_seq; apply: ler_sum => e listed.
rewrite of_ZM mulrCA /comparison_entry; case: Z.eqb_spec => [->|_].
  by rewrite ratioK mulrCA -normrEsign.
rewrite of_ZN of_Z_abs mulNr lerNl; apply: le_trans (ler_norm _) _.
rewrite normrN normrMsign normrM ler_wpM2l // -ratio_le worst // mem_range.
exact/inside/map_f.
Qed.

Lemma by_comparison_sound bound : by_comparison size A v = Some bound -> is_bound bound.
Proof.
rewrite /by_comparison; case: allP => // dominant [<-].
split=> [d r small|d null] k /[dup] listed /(has_maximum (ratio d))[m /[dup] row_m].
  move=> /dominant/andP[positive inside] worst; rewrite of_ZM -ratio_le.
  apply: le_trans (worst k listed) _; rewrite -(@ler_pM2r _ (of_Z (margin A v m))); last first.
    by rewrite -of_Z0 -of_Z_lt.
  apply: le_trans (worst_row inside worst) (le_trans (small m row_m) _).
  rewrite -of_ZM -of_Z_le; apply: quotient_upP positive (largest_ge _).
  by apply/mapP; exists m.
move=> /dominant/andP[+ inside] worst; rewrite (@of_Z_lt F) of_Z0 => positive.
apply/eqP; rewrite -normr_le0 -(mul0r (of_Z (v k))) -ratio_le; apply: le_trans (worst k listed) _.
case: (null m row_m) => [zero|zero]; first by rewrite /ratio zero normr0 mul0r.
by have := worst_row inside worst; rewrite zero normr0 pmulr_lle0.
Qed.

(** * The energy bound *)

Lemma shares_below_entry d k e :
  dot (shares v k e) (fun j => ratio d j ^+ 2) <= (d k * (of_Z e.2 * d e.1)) *+ 2.
Proof.
rewrite !dot_cons dot_nil addr0 /= !of_ZM /comparison_entry; case: Z.eqb_spec => [->|_].
  rewrite [d k * _]mulrCA -expr2 -(real_normK (num_real (d k))) -ratioK le_eqVlt.
  by apply/predU1l; ring.
have : - (`|d k| * (`|of_Z e.2| * `|d e.1|)) <= d k * (of_Z e.2 * d e.1).
  by rewrite lerNl -!normrM -normrN ler_norm.
move=> product; apply: le_trans (lerD product product).
rewrite -!(ratioK d) -subr_ge0 of_ZN of_Z_abs.
have weight : 0 <= `|of_Z e.2| * of_Z (v k) * of_Z (v e.1) by rewrite !mulr_ge0 // ltW.
apply: le_trans (mulr_ge0 weight (sqr_ge0 (ratio d k - ratio d e.1))) _.
by rewrite le_eqVlt; apply/predU1l; move: (ratio _ _) (ratio _ _) `|_| => a b w; ring.
Qed.

Section Energy.
Variable squares : seq (Z * vector).
Let found := energies size A v squares.
Let floor := least (unzip2 found).
Hypotheses (inside : all (is_inside size \o snd) squares) (complete : unzip1 found = keys).
Hypothesis floor_positive : 0 < of_Z floor.

Lemma energy_above d k : k \in keys -> of_Z floor * ratio d k ^+ 2 <= form_of A d *+ 2.
Proof.
have above e : e \in found -> of_Z floor <= of_Z e.2.
  by move=> listed; rewrite -of_Z_le; apply/Z.leb_le/least_le/map_f.
rewrite -{1}complete => /mapP[e listed ->].
apply: le_trans (ler_wpM2r (sqr_ge0 _) (above e listed)) _.
apply: le_trans (_ : dot found (fun j => ratio d j ^+ 2) <= _).
  apply: (term_le_sum (f := fun e => of_Z e.2 * ratio d e.1 ^+ 2)) listed => j /above large.
  by rewrite mulr_ge0 ?sqr_ge0 // (le_trans (ltW floor_positive)).
have lower := squares_lower_the_form d inside; apply: le_trans (lerD lower lower).
rewrite -mulr2n dot_merged dot_flatten -sumrMnl; apply: ler_sum => j _.
by rewrite dot_flatten mulr_sumr -sumrMnl; apply: ler_sum => a _; apply: shares_below_entry.
Qed.

Lemma energy_definite : is_definite.
Proof.
move=> d k listed nonzero; rewrite -(pmulrn_lgt0 _ (isT : 0 < 2)%N).
apply: lt_le_trans (energy_above d listed).
by rewrite mulr_gt0 // exprn_gt0 // divr_gt0 // normr_gt0.
Qed.

Lemma energy_is_bound :
  is_bound (fun r => quotient_up (Z.mul 2 (total [seq Z.mul (r k) (v k) | k <- keys])) floor).
Proof.
split=> [d r small|d null] k listed; last first.
  apply/eqP; apply: contraT => /(energy_definite listed).
  by rewrite /form_of big_seq big1 ?ltxx // => j /null[]->; rewrite ?mul0r ?mulr0.
have [m row_m worst] := has_maximum (ratio d) listed.
set work := total _; rewrite of_ZM -ratio_le; apply: le_trans (worst k listed) _.
have paid : of_Z work *+ 2 <= of_Z (quotient_up (Z.mul 2 work) floor) * of_Z floor.
  rewrite mulr2n -of_ZD -of_ZM -of_Z_le Z.add_diag.
  by apply: quotient_upP (Z.le_refl _); rewrite (@of_Z_lt F).
rewrite -(ler_pM2r floor_positive); apply: le_trans paid.
have [zero|positive] : ratio d m = 0 \/ 0 < ratio d m.
- by have := ratio_ge0 d m; rewrite le0r => /predU1P.
- rewrite zero mul0r mulrn_wge0 // of_Z_total big_seq sumr_ge0 // => j /small large.
  by rewrite of_ZM mulr_ge0 ?(le_trans _ large) // ltW.
rewrite -(ler_pM2r positive) mulrAC -expr2 mulrC mulrnAl.
suff below : form_of A d <= of_Z work * ratio d m.
  exact: le_trans (energy_above d row_m) (lerD below below).
rewrite of_Z_total mulr_suml /form_of !big_seq; apply: ler_sum => j row_j.
apply: le_trans (ler_norm _) _; rewrite normrM of_ZM -mulrA mulrC [_ * ratio _ _]mulrC.
apply: le_trans (ler_wpM2r _ (small j row_j)) (ler_wpM2l _ _) => //.
  exact: le_trans (small j row_j).
by rewrite -ratio_le worst.
Qed.

End Energy.

Lemma by_energy_sound squares bound :
  by_energy size A v squares = Some bound -> is_bound bound /\ is_definite.
Proof.
rewrite /by_energy; case: and3P => // -[inside /are_equalP complete].
rewrite (@of_Z_lt F) of_Z0 => positive [<-].
by split; [apply: energy_is_bound | apply: (energy_definite inside)].
Qed.

(** * Enclosures *)

Lemma exact_unknowns_closed r k : k \in keys -> exact_unknowns size A r k ->
  r k = Z0 /\ {in A k, forall e, exact_unknowns size A r e.1}.
Proof.
rewrite /exact_unknowns; move: (reachable _ _ _) => inexact.
case: allP => // closed /closed /[swap] /= /negPf-> /andP[/Z.eqb_eq zero /hasPn reads].
by split=> // e listed; apply/reads/map_f.
Qed.

Lemma enclosure_sound bound b guess x : is_bound bound ->
  {in keys, forall k, dot (A k) x = of_Z (b k)} -> {in keys, forall k,
  `|x k - of_Z (enclosure size A v bound b guess k).1| <=
  of_Z (enclosure size A v bound b guess k).2}.
Proof.
move=> [bounds null] solves k listed; rewrite /enclosure /=.
set r := fun j => Z.abs _; pose d j := x j - of_Z (guess j).
have residual j : j \in keys -> `|dot (A j) d| = of_Z (r j).
  move=> /solves equation; rewrite of_Z_abs of_ZB of_Z_product -equation /dot -sumrB.
  by congr `|_|; apply: eq_bigr => e _; rewrite mulrBr.
case: ifP => [is_exact|_]; last by apply: (bounds d) => // j /residual->.
pose part j := if exact_unknowns size A r j then d j else 0.
suff : part k = 0 by rewrite /part is_exact /d => ->; rewrite normr0.
apply: null listed => j row_j; rewrite {1}/part; case: ifP; last by left.
move=> /(exact_unknowns_closed row_j)[zero reads]; right.
have /eqP := residual j row_j; rewrite zero of_Z0 normr_eq0 => /eqP<-.
by apply: eq_big_seq => e /reads; rewrite /part => ->.
Qed.

End Potential.
End Equations.
