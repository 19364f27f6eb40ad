(** If the checker accepts a witness, the claim is true, over every ordered field. *)

From Coq Require Import ZArith QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint zmodp matrix ssrZ zify ring.
From JHF Require Import Renamed Vocabulary Paper.
From JHF Require Import Tables Claim Meaning Checker Sums Potentials Equations.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

(** * Findings *)

Definition shows found (truth : bool) : Prop :=
  match found with Right => truth | Wrong => ~~ truth | Open => True end.

Lemma shows_all T (s : seq T) judge (P : pred T) (Q : pred T) :
  all Q s -> (forall a, Q a -> shows (judge a) (P a)) -> shows (of_all (map judge s)) (all P s).
Proof.
move=> + each; rewrite /of_all; elim: s => //= a s IH /andP[/each + /IH].
by case: (judge a); case: (P a); case: has; case: all; case: all.
Qed.

Lemma shows_each T (s : seq T) judge (P : pred T) :
  (forall a, shows (judge a) (P a)) -> shows (of_all (map judge s)) (all P s).
Proof. by move=> each; apply: shows_all (all_predT s) _. Qed.

Section Claim.
Variables (F : realFieldType) (c : claim).
Local Notation of_Z := (@of_Z F).
Local Notation n := (order c).
Local Notation links := (neighbors c).
Local Notation reached := (is_reached c).
Local Notation unit := (of_Z (Zpos (score_unit c))).
Local Notation name := (vertex c).
Local Notation keys := (range (unknowns c)).

Lemma vertex_is_key v : is_below n v -> v \in keys.
Proof. by rewrite mem_range /unknowns /is_below; case: estimator => *; lia. Qed.

Definition encloses (e : Z * Z) (a : F) := `|a - of_Z e.1| <= of_Z e.2.

Lemma compared_sound center radius low high a limit :
  encloses (center, radius) a -> of_Z low <= limit <= of_Z high ->
  shows (compared center radius low high) (a <= limit).
Proof.
rewrite /encloses ler_distl /compared (@of_Z_le F) (@of_Z_lt F) of_ZD of_ZB /=.
move=> /andP[above below] /andP[at_least at_most]; case: ifP => [small|_] /=.
  exact: le_trans below (le_trans small at_least).
by case: ifP => //= large; rewrite -ltNge (le_lt_trans at_most (lt_le_trans large above)).
Qed.

Lemma encloses_scaled center radius a p : encloses (center, radius) a ->
  encloses (Z.mul center (Zpos p), Z.mul radius (Zpos p)) (a * of_Z (Zpos p)).
Proof.
by rewrite /encloses !of_ZM -mulrBl normrM (gtr0_norm (of_Z_pos p)) (ler_pM2r (of_Z_pos p)).
Qed.

Lemma valueK a : value F c a * unit = of_Z a.
Proof. by rewrite divfK // lt0r_neq0 // of_Z_pos. Qed.

(** * The claim's graph *)

Hypothesis checked : is_valid c links reached.

Lemma listed_uniq : uniq (labeled c ++ unlabeled c).
Proof.
rewrite cat_uniq !filter_uniq ?range_uniq // andbT; apply/hasPn => v.
by rewrite /= !mem_filter => /andP[/andP[_ /negPf->]].
Qed.

Lemma mem_listed v : (v \in labeled c ++ unlabeled c) = is_below n v && reached v.
Proof.
case/and4P: checked => _ _ /allP/(_ v) + _; rewrite mem_cat !mem_filter mem_range.
by case: is_labeled; case: is_below; case: (reached v) => // /(_ isT).
Qed.

Lemma name_listed i : is_below n (name i) && reached (name i).
Proof. by rewrite -mem_listed mem_nth // size_cat. Qed.

Lemma name_inj : injective name.
Proof. by move=> i j /eqP; rewrite nth_uniq ?size_cat ?listed_uniq // => /eqP/val_inj. Qed.

Lemma name_exists v : is_below n v && reached v -> exists i, v = name i.
Proof.
by rewrite -mem_listed => /(nthP Z0)[i + <-]; rewrite size_cat => small; exists (Ordinal small).
Qed.

Lemma dot_neighbors a x : dot (links a) x =
  \sum_(e <- edges c) \sum_(arc <- arcs_of e | arc.1 == a) of_Z arc.2.2 * x arc.2.1 :> F.
Proof. by rewrite /neighbors groupedE /dot big_map big_filter big_flatten big_map. Qed.

Lemma sum_neighbors i x :
  dot (links (name i)) x = of_Z (Zpos (weight_unit c)) * \sum_j weights F c i j * x (name j).
Proof.
under [in RHS]eq_bigr do rewrite mxE mulr_suml big_mkcond.
rewrite exchange_big mulr_sumr dot_neighbors; apply: eq_big_seq => -[[a b] w].
case/and4P: checked => _ /allP valid _ _ /valid/and4P[_ a_below b_below /Bool.eqb_prop same].
have /andP[_ is_near] := name_listed i; rewrite -big_mkcond /joins /=.
have other v : is_below n v && reached v -> of_Z w * x v =
    of_Z (Zpos (weight_unit c)) * \sum_(j | v == name j) over F w (weight_unit c) * x (name j).
  move=> /name_exists[k ->]; rewrite (big_pred1 k) => [|j]; last first.
    by rewrite (inj_eq name_inj) eq_sym.
  by rewrite mulrA mulrCA mulfV ?mulr1 // lt0r_neq0 // of_Z_pos.
under [in RHS]eq_bigl do rewrite !xpair_eqE.
rewrite big_cons eqbE /=; have [is_a|not_a] := eqVneq a (name i).
  rewrite other ?b_below -?same ?is_a //; under [in RHS]eq_bigl => j.
    have -> : (b == name j) || (name i == name j) && (b == name i) = (b == name j).
      by case: (eqVneq (name i) (name j)) => [->|]; rewrite ?orbb ?orbF.
    over.
  by case: eqVneq => [_|/negPf apart]; rewrite ?big_cons ?big_nil /= ?(eq_sym b) ?apart addr0.
have [is_b|not_b] := eqVneq b (name i).
  rewrite is_b (negPf not_a) big_cons big_nil /= eqxx addr0 other ?a_below ?same ?is_b //.
  by under [in RHS]eq_bigl do rewrite andbT.
rewrite [in RHS]big_pred0 => [|j]; last by rewrite andbF.
by case: ifP; rewrite ?big_cons big_nil /= ?(negPf not_b) mulr0.
Qed.

Lemma valid : is_graph F c.
Proof.
case/and4P: checked => _ /allP edges_valid labels_reached /allP degrees; split=> // [i j|i|].
- rewrite mxE big_seq_cond sumr_ge0 // => -[[a b] w] /andP[/edges_valid/andP[+ _] _].
  by rewrite (@of_Z_lt F) => positive; rewrite ltW // divr_gt0 // of_Z_pos.
- rewrite -(pmulr_rgt0 _ (of_Z_pos (weight_unit c))); under eq_bigr do rewrite -[_ i _]mulr1.
  rewrite -(sum_neighbors i (fun=> 1)) /dot; under eq_bigr do rewrite mulr1.
  by rewrite -of_Z_total -of_Z0 -of_Z_lt degrees // mem_range; case/andP: (name_listed i).
by apply/allP => -[[a b] w] /edges_valid/and4P[_ _ _ /Bool.eqb_prop/eqP].
Qed.

Lemma named y : @is_named (graph_of F c valid y) c name y.
Proof.
split=> //= [|i|i|i|v below is_near||i]; try by case/andP: (name_listed i).
- exact: name_inj.
- rewrite /vertex nth_cat; case: ltnP => [small|large].
    by have := mem_nth Z0 small; rewrite mem_filter => /andP[].
  have : (i - size (labeled c) < size (unlabeled c))%N by rewrite ltn_subLR.
  by move=> /(mem_nth Z0); rewrite mem_filter => /andP[/andP[_ /negPf]].
- apply: name_exists; rewrite below; case/orP: is_near => // is_label.
  by apply: (allP (labels_are_reached _ _ valid)); rewrite mem_filter is_label mem_range.
- exact: sum_neighbors.
by rewrite mxE.
Qed.

Local Notation fit := (fit F c valid).
Local Notation A := (Checker.row c links reached).

Lemma fit_solves y : is_well_posed F c valid -> exists2 x : Z -> F,
  {in keys, forall k, dot (A k) x = of_Z (source c links reached y k)} &
  forall v, is_below n v -> x v = fit y v * unit.
Proof.
move=> /(_ y) posed; have [x solves same] : exists2 x : Z -> F,
    {in keys, forall k, dot (A k) x = value F c (source c links reached y k)} &
    forall v, is_below n v -> x v = fit y v.
  move: posed; rewrite /Meaning.fit; case method: (estimator c).
    exact: (clamped_solves (named y) method).
  exact: (joint_solves (named y) method).
exists (fun k => x k * unit) => [k /solves equation|v /same-> //].
by rewrite -[RHS]valueK -equation mulr_suml; apply: eq_bigr => e _; rewrite mulrA.
Qed.

Lemma vertices_below P : all (is_below n) (filter P (vertices c)).
Proof. by apply/allP => v; rewrite mem_filter mem_range => /andP[]. Qed.

Lemma score_in_units j v : score_is_right F c valid j v =
  if answer c j v is Finite g
  then `|of_Z g - fit (label c j) v * unit| * of_Z (Zpos (allowed_unit c)) <= of_Z (allowed c j v)
  else false.
Proof.
rewrite /score_is_right; case: answer => // g; rewrite ler_pdivlMr ?of_Z_pos //.
rewrite -[LHS](ler_pM2r (of_Z_pos (score_unit c))) valueK mulrAC.
by rewrite -{1}(gtr0_norm (of_Z_pos (score_unit c))) -normrM mulrBl valueK.
Qed.

(** * Verdicts from enclosures *)

Section Verdict.
Variable enclose : (Z -> Z) -> Z -> Z * Z.
Hypothesis enclosed : forall y v, is_below n v -> encloses (enclose y v) (fit y v * unit).

Lemma on_response_sound j :
  shows (on_response c enclose j)
        (all (score_is_right F c valid j) (filter (is_graded c j) (vertices c))).
Proof.
apply: shows_all (vertices_below _) _ => v /(enclosed (label c j)) near.
rewrite score_in_units /on_score; case: answer => // g.
apply: compared_sound; rewrite ?lexx //; apply: encloses_scaled.
rewrite /encloses /= of_Z_abs of_ZB; apply: le_trans (ler_dist_dist _ _) _.
by rewrite opprB addrC addrA subrK distrC.
Qed.

Lemma on_class_sound code v (score : nat -> Z * Z) :
  {in iota 0 (classes code), forall k,
    encloses (score k) (class_score F c valid code v k * unit)} ->
  shows (on_class code (is_picked code v) score) (class_is_right F c valid code v).
Proof.
rewrite /on_class /class_is_right; move: (iota _ _) (class_score _ _ _ _ _) => each s near.
case: has => //=; rewrite (@of_Z_lt F) of_Z0; case: ltP => // share_ge0.
have unit_gt0 := @of_Z_pos F (score_unit c); have denominator_gt0 := @of_Z_pos F (Qden (tie code)).
apply: (@shows_all _ _ _ _ (mem each)) => [|p /near near_p].
  by apply/allP => p; rewrite mem_filter => /andP[].
apply: shows_all (allss each) _ => q /near near_q; case: Nat.eqb_spec => [->|_].
  by rewrite /= subrr mulr_ge0 // divr_ge0 // ltW.
rewrite /over mulrAC ler_pdivlMr // -(ler_pM2r unit_gt0) mulrAC -[in X in _ <= X]mulrA.
apply: compared_sound.
  apply: encloses_scaled; rewrite /encloses /= of_ZB of_ZD mulrBl.
  apply: le_trans (lerD near_q near_p); rewrite -[X in _ <= _ + X]normrN.
  by apply: le_trans (ler_normD _ _); rewrite le_eqVlt; apply/predU1l; congr `|_|; ring.
set size := Z.abs _; set doubt := total (map (fun k => (score k).2) _).
have : encloses (size, doubt) (`|\sum_(k <- each) s k| * unit).
  rewrite /encloses /= -(gtr0_norm unit_gt0) -normrM of_Z_abs.
  apply: le_trans (ler_dist_dist _ _) _.
  rewrite !of_Z_total mulr_suml -sumrB; apply: le_trans (ler_norm_sum _ _ _) _.
  by rewrite !big_seq; apply: ler_sum.
rewrite /encloses ler_distl /= !of_ZM => /andP[above below]; rewrite !ler_wpM2l ?of_ZD //.
by case: (Z.max_dec (Z.sub size doubt) Z0) => ->; rewrite ?of_ZB // mulr_ge0 // ltW.
Qed.

Lemma on_coding_sound code :
  shows (on_coding c enclose code)
        (all (class_is_right F c valid code) (filter (is_read code) (vertices c))).
Proof.
apply: shows_all (vertices_below _) _ => v below; apply: on_class_sound => k.
rewrite mem_iota => /andP[_ small]; rewrite nth_mkseq // /encloses /= of_ZD !of_ZM of_Z_abs.
rewrite mulrDl valueK [X in _ - X]addrC addrKA -mulrA -mulrBr normrM ler_wpM2l //.
exact: enclosed.
Qed.

Lemma verdict_sound : shows (verdict c enclose) (is_right F c valid).
Proof.
have := shows_each (scored c) on_response_sound; have := shows_each (codings c) on_coding_sound.
rewrite /verdict /is_right.
by do 2!case: (of_all (map _ _)); do 2!case: all.
Qed.

End Verdict.

Lemma certify_sound v squares bound : (forall k, 0 < of_Z (v k)) ->
  certify c A v squares = Some bound ->
  is_bound F (unknowns c) A v bound /\ is_well_posed F c valid.
Proof.
move=> positive; rewrite /certify /is_well_posed; case method: (estimator c).
  move=> /(by_comparison_sound positive) bounds; split=> // y.
  exact: (clamped_well_posed (named y) method bounds).
move=> /(by_energy_sound positive)[bounds definite]; split=> // y.
exact: (joint_well_posed (named y) method definite).
Qed.

(** * Wrong answers that need no enclosure *)

Lemma has_gap_sound : has_gap c -> ~~ is_right F c valid.
Proof.
rewrite negb_and -!has_predC => /orP[] gap; apply/orP; [left|right]; apply: sub_has gap => a /=.
  by apply/contra/sub_all => v; rewrite /score_is_right /=; case: answer.
by apply/contra/sub_all => v /andP[].
Qed.

Lemma refutes_sound j z : is_well_posed F c valid ->
  refutes c A (source c links reached (label c j)) j z -> ~~ is_right F c valid.
Proof.
move=> /(fit_solves (label c j))[x solves same] /and3P[/hasP[_ /[swap] /Nat.eqb_eq<- listed]].
set u := combination _ _ _ => /allP graded; apply: contraL.
move=> /andP[/allP/(_ j listed)/allP right _].
rewrite (@of_Z_lt F) -leNgt of_ZM of_Z_abs of_ZB of_Z_product !of_Z_total.
have -> : \sum_(k <- keys) of_Z (Z.mul (z k) (source c links reached (label c j) k)) = dot u x.
  by rewrite dot_combination; apply: eq_big_seq => k /solves->; rewrite of_ZM.
rewrite -sumrB; apply: le_trans (ler_wpM2r (ltW (of_Z_pos _)) (ler_norm_sum _ _ _)) _.
rewrite mulr_suml !big_seq; apply: ler_sum => e /(map_f fst)/graded/andP[below counts].
rewrite -mulrBr normrM of_ZM of_Z_abs -mulrA ler_wpM2l // same // /= /given.
have := right e.1; rewrite mem_filter counts mem_range score_in_units => /(_ below).
by case: answer.
Qed.

End Claim.

Theorem accepts_sound (F : realFieldType) c w : accepts c w -> is_true_claim F c.
Proof.
case/andP => checked accepted; exists (valid F checked).
case: w accepted => [|j z|potential squares guesses].
- by case/andP => /negPf-> /(has_gap_sound F checked)/negPf->; split=> // -[].
- case/andP => /negPf-> refuted; split=> // -[posed].
  by rewrite (negPf (refutes_sound posed refuted)).
cbv zeta; set v := fun k => Z.max _ _.
have positive k : 0 < @of_Z F (v k) by rewrite -of_Z0 -of_Z_lt /v; lia.
case certified: certify => [bound|//].
have [bounds posed] := certify_sound checked positive certified.
set enclose := fun y => enclosure _ _ _ _ _ _.
have : shows (verdict c enclose) (is_right F c (valid F checked)).
  apply: verdict_sound => y a below; have [x solves <- //] := fit_solves y posed.
  exact: (enclosure_sound _ bounds solves (vertex_is_key below)).
by case: verdict; case: says_right => //= found _; split=> // -[_]; rewrite (negPf found).
Qed.
