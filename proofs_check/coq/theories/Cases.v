(** What it is for a statement to hold on particular graphs. This file is trusted: read it.

    Case weights labels gamma  a graph in rational numbers, with its labeled vertices first
    is_case c g                the graph g has the numbers of c, and the paper's penalty γI
    holds_on cases P           each case is a graph over every ordered field, and P holds of it *)

From Coq Require Import QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum ssrint zmodp matrix ssrZ.
From JHF Require Import Vocabulary.
Local Open Scope ring_scope.

Definition of_Q {F : realFieldType} (q : Q) : F :=
  (int_of_Z (Qnum q))%:~R / (int_of_Z (Zpos (Qden q)))%:~R.

Definition entry_of (rows : seq (seq Q)) (i j : nat) : Q := nth (0 # 1) (nth [::] rows i) j.

Record case := Case { weights : seq (seq Q); labels : seq Q; gamma : Q }.

Record is_case (c : case) (g : graph) : Prop := {
  case_l : l = size (labels c);
  case_u : u = (size (weights c) - size (labels c))%nat;
  case_W : forall i j, W i j = of_Q (entry_of (weights c) i j);
  case_Y_L : forall i j, Y_L i j = of_Q (nth (0 # 1) (labels c) i);
  case_G : G = (of_Q (gamma c))%:M
}.

Definition holds_on (cases : seq case) (P : graph -> Prop) := forall c, List.In c cases ->
  (forall F, exists g, @R g = F /\ is_case c g) /\ forall g, is_case c g -> P g.
