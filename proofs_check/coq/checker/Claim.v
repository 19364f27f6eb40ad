(** A certificate's claim, and the rules for judging its answer. This file is trusted: read it.

    claim         a graph, labels, an answer, and whether that is said to be right
    is_reached    whether a path leads from a vertex to a label
    is_graded     whether a score of the answer counts
    allowed       how far it may be off, over `allowed_unit`
    codings       the ways in which classes are read from the answer

    All of it can be computed. Meaning.v says what it is for a claim to be true. *)

From Coq Require Import ZArith QArith.
From mathcomp Require Import ssreflect ssrfun ssrbool seq.
From JHF Require Import Tables.
Local Open Scope Z_scope.

Inductive score := Finite of Z | NaN | Infinite.
Inductive method := Clamped | Joint of Z.

(** Weights and γ are numerators over `weight_unit`, and labels and scores over `score_unit`. The
    vertices are 0, ..., order - 1. If only classes are judged, their numbers are the response 0. *)
Record claim := {
  says_right : bool;
  judges_scores : bool;
  judges_classes : bool;
  estimator : method;
  tolerance : Q;
  weight_unit : positive;
  score_unit : positive;
  order : Z;
  edges : seq (Z * Z * Z); (* (i, j, weight), which stands for (j, i, weight) too *)
  responses : nat;
  is_labeled : Z -> bool;
  label : nat -> Z -> Z;
  answer : nat -> Z -> score
}.

(** The true score of class k is `factor k` times the fit to `indicator k`, plus `offset k`. *)
Record coding := {
  classes : nat;
  indicator : nat -> Z -> Z;
  factor : nat -> Z;
  offset : nat -> Z;
  is_read : Z -> bool;
  is_picked : Z -> nat -> bool;
  tie : Q
}.

Section Rules.
Variable c : claim.

Definition vertices := range (order c).
Definition labeled := filter (is_labeled c) vertices.
Definition labels j := map (label c j) labeled.
Definition scored := iota 0 (if judges_scores c then responses c else O).

Definition arcs_of (e : Z * Z * Z) :=
  let: (i, j, w) := e in (i, (j, w)) :: if i =? j then [::] else [:: (j, (i, w))].
Definition neighbors : Z -> vector := grouped (flatten (map arcs_of (edges c))).
Definition is_reached := reachable (order c) (unzip1 \o neighbors) labeled.
Definition component := components (order c) (unzip1 \o neighbors).

(** * Scores *)

(** Where no label reaches, a fit that decays is 0, and any other is undetermined. *)
Definition decays := if estimator c is Joint gamma then 0 <? gamma else false.
Definition is_graded j :=
  let reached := is_reached in
  fun v => reached v || if answer c j v is NaN then false else decays.

Definition size_of numbers := largest (map Z.abs numbers).
Definition scale_of numbers :=
  let spread := largest numbers - least numbers in
  if spread =? 0 then size_of numbers else Z.min (size_of numbers) spread.

(** For each vertex, the value of f at the labels of response j in its component. *)
Definition by_component {A} (f : seq Z -> A) j :=
  let name := component in
  let own := grouped [seq (name v, label c j v) | v <- labeled] in
  memo vertices (f \o own) \o name.

(** The tolerance times the scale of the component's labels, or of all if that is less; and at least
    2^-50 of the largest. A component with no label but 0 takes the least scale, and at most 1. *)
Definition finest := (2 ^ 50)%positive.
Definition allowed_unit := (Qden (tolerance c) * finest)%positive.
Definition allowed j :=
  let overall := scale_of (labels j) in
  let own := by_component (fun y => (size_of y, Z.min (scale_of y) overall)) j in
  let scales := [seq (own v).2 | v <- labeled & 0 <? (own v).1] in
  let fallback := least [:: Zpos (score_unit c), overall & scales] in
  fun v => let: (size, scale) := if 0 <? (own v).1 then own v else (fallback, fallback) in
    Z.max (Qnum (tolerance c) * scale * Zpos finest) (size * Zpos (Qden (tolerance c))).

(** * Classes *)

Definition given j v := if answer c j v is Finite g then g else 0.
Definition mark (is_marked : bool) := if is_marked then Zpos (score_unit c) else 0.
Definition sign (k : nat) := if k is O then -1 else 1.

Definition at_least q := if Qle_bool (tolerance c) q then q else tolerance c.
Definition plain_tie := at_least (1 # finest).
Definition tie_of low high := at_least (2 * Z.max (- low) high # finest * Z.to_pos (high - low)).

Definition by_fits count indicators read picked share := {|
  classes := count; indicator := indicators; factor := fun=> 1; offset := fun=> 0;
  is_read := read; is_picked := picked; tie := share |}.

(** Each label names a class. *)
Definition by_name :=
  let names := distinct (labels 0) in
  let picked v k := if answer c 0 v is Finite g then g =? nth 0 names k else false in
  by_fits (size names) (fun k v => mark (label c 0 v =? nth 0 names k)) is_reached picked plain_tie.

(** Each row but those of zeros marks one class, by the larger of two values or by any weight, or
    else each sums to about 1. The class is the largest response. *)
Definition by_largest :=
  let all_of := iota 0 (responses c) in
  let row v := [seq label c j v | j <- all_of] in
  let is_mark v := has (fun a => ~~ (a =? 0)) (row v) in
  let marks := [seq row v | v <- labeled & is_mark v] in
  let values := distinct (flatten marks) in
  let high := largest values in
  let each_has_one P := all (fun r => Nat.eqb (count P r) 1) marks in
  let sums_to_one r := Z.abs (total r - mark true) * 10 ^ 8 <=? 1001 * mark true in
  let picked v k := all (fun j => given j v <=? given k v) all_of in
  let coded indicators := by_fits (responses c) indicators is_reached picked in
  if Nat.eqb (responses c) 1 || nilp marks then [::]
  else if Nat.eqb (size values) 2 && each_has_one (Z.eqb high) then
    [:: coded (fun k v => mark (is_mark v && (label c k v =? high))) (tie_of (least values) high)]
  else if (0 <=? least values) && (each_has_one (Z.ltb 0) || all sums_to_one marks) then
    [:: coded (label c) plain_tie]
  else [::].

(** Labels of both signs that take two values, or at most half as many as there are labels. Zeros do
    not count. Failing that, the sign is a class in each component that has such labels. *)
Definition are_codes numbers :=
  let marks := filter (fun a => ~~ (a =? 0)) numbers in
  let are_few := Nat.leb (size (distinct marks)) (Nat.max 2 (Nat.div2 (size marks))) in
  [&& are_few, least marks <? 0 & 0 <? largest marks].
Definition by_sign j :=
  let read := if are_codes (labels j) then is_reached else by_component are_codes j in
  let indicators k v := Z.max (sign k * label c j v) 0 in
  let picked v k := 0 <=? sign k * given j v in
  if has read labeled then [:: by_fits 2 indicators read picked plain_tie] else [::].

(** Two values that are not opposite. The class is the side of the level halfway between them. The
    scores are 4m(h ∓ (f - level)), where m is the larger absolute value. h is half the gap between
    the values, times |level|/m if the fit decays. *)
Definition by_level j :=
  if distinct (labels j) is [:: low; high] then
    let m := Z.max (- low) high in
    let lead := (high - low) * if decays then Z.abs (low + high) else 2 * m in
    if low + high =? 0 then [::] else [:: {|
      classes := 2; indicator := fun=> label c j; factor := fun k => sign k * 4 * m;
      offset := fun k => lead - sign k * 2 * m * (low + high); is_read := is_reached;
      is_picked := fun v k => 0 <=? sign k * (2 * given j v - (low + high));
      tie := tie_of low high |}]
  else [::].

Definition codings :=
  if ~~ judges_classes c then [::]
  else if ~~ judges_scores c then [:: by_name]
  else if by_largest is found :: _ then [:: found]
  else flatten [seq by_sign j ++ by_level j | j <- scored].

End Rules.
