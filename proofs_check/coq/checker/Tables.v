(** The data structures of the certificate checker. Keys, vertices and entries are all in Z.

    range n                the list 0, ..., n - 1
    grouped pairs k        the values that are paired with the key k
    memo keys f            f, computed only once at each of the keys
    reachable n links s    whether the links lead from the list s to a key, in a graph of n keys
    components n links     for each of the keys 0, ..., n - 1, the first one of its component
    vector                 a sparse vector, as pairs of a key and an entry. Keys may repeat
    merged r               the same vector, with each key once and in order *)

From Coq Require Import ZArith FMapPositive.
From mathcomp Require Import ssreflect ssrfun ssrbool seq path.
Set Implicit Arguments.
Local Open Scope Z_scope.

Definition total (numbers : seq Z) := foldr Z.add 0 numbers.
Definition largest (numbers : seq Z) := foldr Z.max (head 0 numbers) numbers.
Definition least (numbers : seq Z) := foldr Z.min (head 0 numbers) numbers.

Fixpoint counting first count :=
  if count is S rest then first :: counting (first + 1) rest else [::].
Definition range n := counting 0 (Z.to_nat n).
Definition is_below n k := (0 <=? k) && (k <? n).

Section Tables.
Variable A : Type.

Definition code k := match k with Z0 => xH | Zpos p => xO p | Zneg p => xI p end.
Definition blank := PositiveMap.empty A.
Definition put k (a : A) table := PositiveMap.add (code k) a table.
Definition get table k : option A := PositiveMap.find (code k) table.
Definition get_or (default : Z -> A) table k := if get table k is Some a then a else default k.

Definition memo keys (f : Z -> A) := get_or f (foldr (fun k => put k (f k)) blank keys).

(** Give the mark to all that has none and is within so many steps of the frontier. *)
Fixpoint flood steps (links : Z -> seq Z) (mark : A) frontier table :=
  let visit state k :=
    if get state.1 k is Some _ then state else (put k mark state.1, links k ++ state.2) in
  let: (marked, next) := foldl visit (table, [::]) frontier in
  if (steps, next) is (S rest, _ :: _) then flood rest links mark next marked else marked.

End Tables.

Definition grouping A (pairs : seq (Z * A)) :=
  foldr (fun p table => put p.1 (p.2 :: get_or (fun=> [::]) table p.1) table) (blank _) pairs.
Definition grouped A (pairs : seq (Z * A)) := get_or (fun=> [::]) (grouping pairs).

Definition reachable n links start :=
  get_or (fun=> false) (flood (Z.to_nat n) links true start (blank _)).

Definition components n links :=
  let steps := Z.to_nat n in
  get_or id (foldl (fun table k => flood steps links k [:: k] table) (blank _) (range n)).

Definition vector := seq (Z * Z).
Definition scaled a (r : vector) : vector := [seq (e.1, a * e.2) | e <- r].
Definition product (r : vector) x := total [seq e.2 * x e.1 | e <- r].

Definition add_entry e (r : vector) : vector :=
  if r is next :: rest then if e.1 =? next.1 then (e.1, e.2 + next.2) :: rest else e :: r
  else [:: e].
Definition merged (r : vector) := foldr add_entry [::] (sort (fun a b => a.1 <=? b.1) r).

Definition distinct numbers := unzip1 (merged [seq (a, 0) | a <- numbers]).
Definition are_equal := all2 Z.eqb.
