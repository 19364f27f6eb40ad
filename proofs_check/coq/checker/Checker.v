(** The checker of certificates, as in check_certificate.py. Soundness.v proves it sound.

    witness        multipliers of the equations, or a potential with a guess at each fit
    row, source    the equations Ax = b of a claim's fit
    certify        from a potential: if A is shown to be invertible, a bound on errors
    enclosure      a center and a radius for each entry of a fit
    accepts c w    whether the witness w proves the claim c *)

From Coq Require Import ZArith QArith.
From mathcomp Require Import ssreflect ssrfun ssrbool seq.
From JHF Require Import Tables Claim.
Set Implicit Arguments.
Local Open Scope Z_scope.

(** A square (a, r) stands for |a|·rrᵀ. *)
Inductive witness :=
  | NoWitness
  | Multipliers (response : nat) (z : Z -> Z)
  | Enclosures (potential : Z -> Z) (squares : seq (Z * vector)) (guesses : seq (Z -> Z)).

(** * Any equations: the rows A k, for the unknowns k below `size` *)

Definition quotient_up a b := - (- a / b).

Section Equations.
Variables (size : Z) (A : Z -> vector).

Definition is_inside (r : vector) := all (is_below size) (unzip1 r).
Definition comparison_entry k (e : Z * Z) := if e.1 =? k then e.2 else - Z.abs e.2.

Section Potential.
Variable v : Z -> Z.

(** Each bound takes the sizes of the residuals, and gives a t for which errors are within tv. *)
Definition margin k := total [seq comparison_entry k e * v e.1 | e <- A k].
Definition by_comparison :=
  if all (fun k => (0 <? margin k) && is_inside (A k)) (range size)
  then Some (fun r => largest [seq quotient_up (r k) (margin k) | k <- range size]) else None.

Definition square_rows (square : Z * vector) :=
  [seq (e.1, (- Z.abs square.1 * e.2, square.2)) | e <- square.2].
Definition less_squares (uses : Z -> seq (Z * vector)) k :=
  merged (A k ++ flatten [seq scaled use.1 use.2 | use <- uses k]).

(** Each entry counts for its row and for its column, so A need not be known to be symmetric. *)
Definition shares k (e : Z * Z) :=
  let share := comparison_entry k e * v k * v e.1 in [:: (k, share); (e.1, share)].
Definition energies squares :=
  let uses := grouped (flatten (map square_rows squares)) in
  merged (flatten [seq flatten (map (shares k) (less_squares uses k)) | k <- range size]).
Definition by_energy squares :=
  let found := energies squares in
  let floor := least (unzip2 found) in
  if [&& all (is_inside \o snd) squares, are_equal (unzip1 found) (range size) & 0 <? floor]
  then Some (fun r => quotient_up (2 * total [seq r k * v k | k <- range size]) floor) else None.

End Potential.

(** The unknowns that read no row with a residual, if that can be confirmed; or else none. *)
Definition exact_unknowns (r : Z -> Z) :=
  let readers := grouped (flatten [seq [seq (e.1, k) | e <- A k] | k <- range size]) in
  let inexact := reachable size readers [seq k <- range size | ~~ (r k =? 0)] in
  let is_closed k := (r k =? 0) && ~~ has inexact (unzip1 (A k)) in
  if all (fun k => inexact k || is_closed k) (range size) then negb \o inexact else fun=> false.

Definition enclosure (v : Z -> Z) (bound : (Z -> Z) -> Z) (b x : Z -> Z) :=
  let r k := Z.abs (b k - product (A k) x) in
  let t := bound r in
  let is_exact := exact_unknowns r in
  fun k => (x k, if is_exact k then 0 else t * v k).

Definition without_zeros (r : vector) := filter (fun e => ~~ (e.2 =? 0)) r.
Definition combination (z : Z -> Z) :=
  without_zeros (merged (flatten [seq scaled (z k) (A k) | k <- range size])).

End Equations.

(** * The equations of a fit

    The unknown v is f at the vertex v. For the joint fit, the unknown n + v is e = Y - f at v, if
    that is unlabeled. An unknown that is left out has the equation x = 0. *)

Section Fit.
Variables (c : claim) (links : Z -> vector) (reached : Z -> bool).
Let n := order c.

Definition unknowns := if estimator c is Joint _ then n + n else n.

Definition fixed k : vector := [:: (k, Zpos (weight_unit c))].
Definition laplacian v := (v, total (unzip2 (links v))) :: scaled (-1) (links v).
Definition penalized gamma v : vector := [:: (v, gamma); (n + v, gamma)].

(** We at v is the sum of these two, since e = y - f at a labeled vertex. *)
Definition unknown_part v : vector :=
  [seq if is_labeled c e.1 then (e.1, - e.2) else (n + e.1, e.2) | e <- links v].
Definition known_part y v := product (links v) (fun j => if is_labeled c j then y j else 0).

Definition is_free v := reached v && ~~ is_labeled c v.

Definition terms k :=
  if estimator c is Joint gamma then
    if n <=? k then if is_free (k - n) then unknown_part (k - n) ++ penalized gamma (k - n)
                    else fixed k
    else if is_free k then laplacian k ++ penalized gamma k
    else if reached k then laplacian k ++ scaled (-1) (unknown_part k) else fixed k
  else if is_free k then laplacian k else fixed k.
Definition row k := without_zeros (merged (terms k)).

Definition source y k :=
  if estimator c is Joint _ then
    if n <=? k then if is_free (k - n) then - known_part y (k - n) else 0
    else if is_labeled c k then known_part y k else 0
  else if is_labeled c k then Zpos (weight_unit c) * y k else 0.

End Fit.

(** * The verdict *)

Inductive finding := Right | Wrong | Open.
Definition is_proved_right found := if found is Right then true else false.
Definition is_proved_wrong found := if found is Wrong then true else false.
Definition of_all findings :=
  if has is_proved_wrong findings then Wrong
  else if all is_proved_right findings then Right else Open.

(** Whether a number that is within `radius` of `center` is at most one that is in [low, high]. *)
Definition compared center radius low high :=
  if center + radius <=? low then Right else if high <? center - radius then Wrong else Open.

Section Verdict.
Variables (c : claim) (enclose : (Z -> Z) -> Z -> Z * Z).

Definition on_score (given : score) (f : Z * Z) limit :=
  let unit := Zpos (allowed_unit c) in
  if given is Finite g then compared (Z.abs (g - f.1) * unit) (f.2 * unit) limit limit else Wrong.

Definition on_response j :=
  let f := enclose (label c j) in
  let limit := allowed c j in
  of_all [seq on_score (answer c j v) (f v) (limit v) | v <- filter (is_graded c j) (vertices c)].

Definition on_class code (picked : nat -> bool) (score : nat -> Z * Z) :=
  let each := iota 0 (classes code) in
  let size := Z.abs (total [seq (score k).1 | k <- each]) in
  let doubt := total [seq (score k).2 | k <- each] in
  let share := Qnum (tie code) in
  let unit := Zpos (Qden (tie code)) in
  let on_pair p q := if Nat.eqb p q then Right else
    compared (((score q).1 - (score p).1) * unit) (((score q).2 + (score p).2) * unit)
             (share * Z.max (size - doubt) 0) (share * (size + doubt)) in
  if ~~ has picked each then Wrong else if share <? 0 then Open
  else of_all [seq of_all (map (on_pair p) each) | p <- filter picked each].

Definition on_coding code :=
  let fits := mkseq (enclose \o indicator code) (classes code) in
  let score v k := let f := nth (fun=> (0, 0)) fits k v in
    (factor code k * f.1 + offset code k, Z.abs (factor code k) * f.2) in
  of_all [seq on_class code (is_picked code v) (score v) | v <- filter (is_read code) (vertices c)].

Definition verdict :=
  of_all [:: of_all (map on_response (scored c)); of_all (map on_coding (codings c))].

End Verdict.

Section Accepts.
Variable c : claim.

Definition is_valid (links : Z -> vector) (reached : Z -> bool) :=
  let is_edge e := let: (i, j, w) := e in
    [&& 0 <? w, is_below (order c) i, is_below (order c) j & Bool.eqb (reached i) (reached j)] in
  [&& 0 <? order c, all is_edge (edges c), all reached (labeled c)
    & all (fun v => 0 <? total (unzip2 (links v))) (vertices c)].

Definition is_finite given := if given is Finite _ then true else false.
Definition has_gap :=
  let lacks_score j := ~~ all (is_finite \o answer c j) (filter (is_graded c j) (vertices c)) in
  let lacks_class code :=
    ~~ all (fun v => has (is_picked code v) (iota 0 (classes code)))
           (filter (is_read code) (vertices c)) in
  has lacks_score (scored c) || has lacks_class (codings c).

(** With u = Aᵀz, the true fit has uᵀf = zᵀb. *)
Definition refutes A (b : Z -> Z) j z :=
  let u := combination (unknowns c) A z in
  let graded := is_graded c j in
  let limit := allowed c j in
  let due := total [seq z k * b k | k <- range (unknowns c)] in
  [&& has (Nat.eqb j) (scored c), all (fun v => is_below (order c) v && graded v) (unzip1 u)
    & total [seq Z.abs e.2 * limit e.1 | e <- u] <?
      Z.abs (product u (given c j) - due) * Zpos (allowed_unit c)].

(** The witness has one guess for each distinct column of labels, in the order of first use. *)
Definition guess_for (guesses : seq (Z -> Z)) :=
  let on_labeled y := map y (labeled c) in
  let of_classes := [seq mkseq (indicator code) (classes code) | code <- codings c] in
  let used := map on_labeled (map (label c) (scored c) ++ flatten of_classes) in
  let append columns y := if has (are_equal y) columns then columns else rcons columns y in
  let columns := foldl append [::] used in
  fun y => nth (fun=> 0) guesses (find (are_equal (on_labeled y)) columns).

Definition certify A v squares :=
  if estimator c is Joint _ then by_energy (unknowns c) A v squares
  else by_comparison (unknowns c) A v.

Definition accepts w :=
  let links := neighbors c in
  let reached := is_reached c in
  let A := row c links reached in
  let b := source c links reached in
  is_valid links reached &&
  match w with
  | NoWitness => ~~ says_right c && has_gap
  | Multipliers j z => ~~ says_right c && refutes A (b (label c j)) j z
  | Enclosures potential squares guesses =>
      let v k := Z.max 1 (potential k) in
      let guess := guess_for guesses in
      if certify A v squares is Some bound then
        let found := verdict c (fun y => enclosure (unknowns c) A v bound (b y) (guess y)) in
        if says_right c then is_proved_right found else is_proved_wrong found
      else false
  end.

End Accepts.
