(** Proving a statement on particular graphs by computing it.

    by_evaluation hints  proves holds_on cases P
    tabulate             proves Tabulated A for a matrix A of Paper.v, once for all its uses

    Both walk down the statement, and apply at each operation its lemma from Numbers.v,
    Tabulation.v or Verdicts.v. A word with no lemma of its own is unfolded. That builds a
    program from a case to a verdict, which Coq's virtual machine then runs. *)

From Coq Require Import QArith.
From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix mxalgebra.
From mathcomp Require rat.
From JHF Require Import Vocabulary Cases Numbers Tabulation Verdicts.
Set Implicit Arguments.
Unset Strict Implicit.
Local Open Scope ring_scope.

Class Tabulated (m n : graph -> nat) (A : forall g, 'M[@R g]_(m g, n g)) := Tabulate {
  table_on : case -> table;
  table_onP : forall c g, is_case c g -> is_table (A g) (table_on c)
}.

(** * What a case gives *)

Section Given.
Variables (c : case) (g : graph).
Hypothesis numbers : is_case c g.

Lemma table_W : is_table W (entry_of (weights c)).
Proof. exact: case_W. Qed.

Lemma table_Y_L : is_table Y_L (fun i _ => nth (0 # 1) (labels c) i).
Proof. exact: case_Y_L. Qed.

Lemma table_G : is_table G (scalar (gamma c)).
Proof. by rewrite (case_G _ _ numbers); apply: table_scalar. Qed.

End Given.

Lemma by_computing T (judgment : T -> Prop) (x y : T) : judgment x -> x = y -> judgment y.
Proof. by move=> + <-. Qed.

(** * The walk *)

(** A word may read its arguments once for each entry, so their tables are computed first. *)
Definition given_to T (a : table) (program : table -> T) := program a.

Lemma sharing F m n (A : 'M_(m, n)) T (judgment : T -> Prop) a program : @is_table F m n A a ->
  (forall b, is_table A b -> judgment (program b)) -> judgment (given_to a program).
Proof. by move=> Aa; apply. Qed.

Ltac share_an_argument term :=
  lazymatch term with ?word ?A =>
    let type := type of A in
    lazymatch eval hnf in type with
    | matrix _ _ _ =>
      lazymatch goal with
      | _ : is_table A _ |- _ => share_an_argument word
      | |- ?judgment _ => refine (@sharing _ _ _ A _ judgment _ _ _ _)
      end
    | _ => share_an_argument word
    end
  end.

Ltac unfold_word term :=
  first [ share_an_argument term
        | let body := eval red in term in
          lazymatch goal with |- ?judgment term ?program => change (judgment body program) end ].

Ltac step_on_table A :=
  lazymatch A with
  | _ *m _ => refine (table_multiplied _ _)
  | _ + _ => refine (table_added _ _)
  | - _ => refine (table_negated _)
  | _ *: _ => refine (table_scaled _ _)
  | _^T => refine (table_transposed _)
  | invmx _ => refine (table_inverted _)
  | usubmx _ => refine (table_upper _)
  | dsubmx _ => refine (table_lower _)
  | lsubmx _ => refine (table_left _)
  | rsubmx _ => refine (table_right _)
  | col_mx _ _ => refine (table_stacked _ _)
  | 0 => refine (@table_0 _ _ _)
  | _%:M => refine (table_scalar _)
  | const_mx _ => refine (table_constant _)
  | diag_mx _ => refine (table_diagonal _)
  | null_projector _ => refine (table_projector _)
  | matrix_of _ => refine (@table_listed _ _ _ _ _ _)
  | matrix_of_fun _ _ => refine (table_by_entries _ _)
  | _ =>
    lazymatch goal with
    | numbers : is_case _ ?g |- _ =>
      match A with
      | @W g => exact (table_W numbers)
      | @Y_L g => exact (table_Y_L numbers)
      | @G g => exact (table_G numbers)
      | ?quantity g => let found := constr:(_ : Tabulated quantity) in
                       exact (@table_onP _ _ _ found _ _ numbers)
      | _ => unfold_word A
      end
    end
  end.

Ltac step_on_number x :=
  lazymatch x with
  | 0 => refine (number_0 _)
  | 1 => refine (number_1 _)
  | _%:R => refine (number_nat _ _)
  | _ + _ => refine (number_add _ _)
  | - _ => refine (number_opp _)
  | _ * _ => refine (number_mul _ _)
  | _^-1 => refine (number_inv _)
  | _ ^+ _ => refine (number_power _ _)
  | `|_| => refine (number_norm _)
  | Num.sg _ => refine (number_sign _)
  | fun_of_matrix _ _ _ => refine (number_entry _ _ _)
  | \big[_/_]_(_ <- _ | _) _ => refine (number_sum _)
  | if _ then _ else _ => refine (number_if _ _ _)
  | _ =>
    lazymatch goal with
    | known : is_number x _ |- _ => exact known
    | _ => unfold_word x
    end
  end.

Ltac step_on_equality x y :=
  let type := type of x in
  lazymatch eval hnf in type with
  | nat => refine (computes_2 eqn _ _)
  | ordinal _ => refine (@computes_2 _ _ _ eqn (nat_of_ord x) _ (nat_of_ord y) _ _ _)
  | matrix _ _ _ => refine (computes_equal _ _)
  | _ => refine (computes_eq _ _)
  end.

Ltac is_numeral n := lazymatch n with O => idtac | ?m.+1 => is_numeral m end.

Ltac step_on_value x :=
  lazymatch x with
  | true => exact (erefl true)
  | ~~ _ => refine (computes_1 negb _)
  | _ && _ => refine (computes_2 andb _ _)
  | _ || _ => refine (computes_2 orb _ _)
  | ?left == ?right => step_on_equality left right
  | _ <= _ => refine (computes_le _ _)
  | _ < _ => refine (computes_lt _ _)
  | invertible _ => refine (computes_invertible _)
  | connect _ _ _ => refine (computes_connect _ _ _)
  | n_comp_mem _ _ => refine (computes_components _)
  | \rank _ => refine (computes_rank _)
  | addn _ _ => refine (computes_2 addn _ _)
  | nat_of_bool _ => refine (computes_1 nat_of_bool _)
  | O => exact (erefl O)
  | Nat.of_num_uint _ => exact (erefl x)
  | _.+1 => tryif is_numeral x then exact (erefl x) else refine (computes_1 succn _)
  | @l _ => exact (erefl x)
  | @u _ => exact (erefl x)
  | nat_of_ord 0 => exact (erefl O)
  | _ =>
    lazymatch goal with
    | known : computes x _ |- _ => exact known
    | _ => tryif is_var x then exact (erefl x) else unfold_word x
    end
  end.

(** The members of a type that a quantifier tries. *)
Ltac members type given :=
  lazymatch eval hnf in type with
  | ordinal ?n => uconstr:(lists_vertices n)
  | matrix _ ?m ?n => uconstr:(lists_matrices _ m n given)
  | nat => uconstr:(lists_sizes given)
  | _ => uconstr:(lists_numbers _ given)
  end.

Ltac step_on_statement P given :=
  lazymatch P with
  | ~ _ => refine (decides_not _)
  | _ /\ _ => refine (decides_and _ _)
  | _ \/ _ => refine (decides_or _ _)
  | _ <-> _ => refine (decides_iff _ _)
  | [/\ _, _ & _] => refine (decides_equivalent (and3_iff _ _ _) _)
  | [/\ _, _, _ & _] => refine (decides_equivalent (and4_iff _ _ _ _) _)
  | [/\ _, _, _, _ & _] => refine (decides_equivalent (and5_iff _ _ _ _ _) _)
  | @ex ?type _ => let listed := members type given in refine (decides_exists listed _)
  | forall _ : ?type, _ =>
    lazymatch type of type with
    | Prop => refine (decides_implies _ _)
    | _ => let listed := members type given in refine (decides_forall listed _)
    end
  | is_true ?b => refine (decides_reflected (@idP b) _)
  | ?x = ?y => refine (decides_reflected (x =P y) _)
  | psd _ => refine (decides_psd _)
  | pd _ => refine (decides_pd _)
  | positive_on_null_space _ _ =>
    refine (decides_provided (@positive_on_null_space_iff _ _ _ _) _ _)
  | radius_below_one _ => refine (decides_between (@inside_disk _ _ _) (@outside_disk _ _ _) _ _)
  | spectrum_in_01 _ =>
    refine (@decides_between _ _ None _ False (False_ind _) (@outside_01 _ _ _) I _)
  | _ => unfold_word P
  end.

Ltac walk given :=
  intros; cbv beta zeta;
  lazymatch goal with
  | _ : ?size = _ :> nat |- _ => subst size
  | known : is_table ?A _ |- is_table ?A _ => exact known
  | |- is_table ?A _ => step_on_table A
  | |- is_number ?x _ => step_on_number x
  | |- computes ?x _ => step_on_value x
  | |- List.Forall2 _ _ _ => constructor
  | |- decides ?P _ => step_on_statement P given
  end; [> walk given ..].

(** The walk's program reads its sizes from the graph, and must read them from the case. *)
Ltac walk_and_generalize given :=
  let c := fresh "c" in let g := fresh "g" in let numbers := fresh "numbers" in
  intros c g numbers; refine (by_computing _ _); [walk given |];
  lazymatch goal with |- ?program = _ =>
    lazymatch eval pattern (@l g), (@u g) in program with ?of_sizes _ _ =>
      exact (f_equal2 of_sizes (case_l c g numbers) (case_u c g numbers))
    end
  end.

Ltac tabulate := refine (@Tabulate _ _ _ _ _); walk_and_generalize ([::] : hints).

(** * From verdicts to theorems *)

Definition is_graph (c : case) :=
  let n := (size (labels c) + (size (weights c) - size (labels c)))%nat in
  let w := entry_of (weights c) in
  [&& are_equal n n (transposed w) w,
      all (fun i => all (fun j => Qle_bool (qnat 0) (w i j)) (iota 0 n)) (iota 0 n)
    & all (fun i => qless (qnat 0) (qsum n (w i))) (iota 0 n)].

Lemma graph_exists c F : is_graph c -> exists g, @R g = F /\ is_case c g.
Proof.
rewrite /is_graph; set l := size (labels c); set u := (_ - l)%nat.
have [W entries] := table_exists F (l + u) (l + u) (entry_of (weights c)).
have listed (i : 'I_(l + u)) : (i : nat) \in iota 0 (l + u) by rewrite mem_iota /=.
case/and3P=> + /allP signs /allP sums.
rewrite -(computes_equal (table_transposed entries) entries) => /eqP symmetric.
have nonnegative : is_nonnegative W.
  by move=> i j; rewrite (computes_le (number_0 F) (entries i j)) (allP (signs _ _)).
have degrees i : 0 < \sum_j W i j.
  rewrite (computes_lt (number_0 F) (number_sum (t := entry_of (weights c) i) _)) ?sums //.
  by move=> j _ <-.
pose Y_L : 'cV[F]_l := \col_i of_Q (nth (0 # 1) (labels c) i).
exists (Graph F l u W Y_L (of_Q (gamma c))%:M symmetric nonnegative degrees).
by split=> //; split=> // i j; rewrite mxE.
Qed.

Lemma holds_by_verdicts cases (P : graph -> Prop) (v : case -> verdict) :
  (forall c g, is_case c g -> decides (P g) (v c)) ->
  all (fun c => is_graph c && is_proof (v c)) cases -> holds_on cases P.
Proof.
move=> decided; elim: cases => [_ ? []|c rest IH] /= /andP[/andP[valid yes] /IH later].
move=> ? [<-|/later //].
by split=> [F|g /decided/proved]; [apply: graph_exists | apply].
Qed.

Tactic Notation "by_evaluation" uconstr(given) :=
  let hinted := constr:(given : hints) in
  refine (holds_by_verdicts _ _); [walk_and_generalize hinted | vm_cast_no_check (erefl true)].

Section OverTheRationals.
Import rat.

Lemma some_graph c cases P : holds_on (c :: cases) P -> exists g, P g.
Proof.
case/(_ c (or_introl erefl)) => exist every.
have [g [_ /every]] := (fun (F : realFieldType) (_ : F) => exist F) _ (0 : rat).
by exists g.
Qed.

End OverTheRationals.
