(** No theorem is vacuous. The hypotheses of each are met by one graph over the rationals, with
    two labeled and two unlabeled vertices, W = (I + 11ᵀ)/2, and the penalty 0 or I. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ssrint rat.
From JHF Require Import Renamed MatrixRing Vocabulary Forms Paper Further.
From JHF Require Import Laplacian Components Minimizer Smoothers Averages Offsets.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section CompleteGraphs.
Context {g : graph}.
Hypotheses (W_pd : pd W) (complete : forall i j, 0 < W i j) (label : 'I_l).

Lemma complete_Delta_pd : pd (UU Delta).
Proof. by apply/labels_reach_all/has_a_label => i; exists label; apply/edge_joins/lt0r_neq0. Qed.

Lemma complete_hypotheses :
  psd W /\ pd (UU Delta) /\ pd (UU Delta *m UU S) /\
  invertible (UU W) /\ invertible (UU Delta) /\ invertible (W_star_LL + Delta_star_LL).
Proof.
have W_psd := pd_psd W_pd.
generalize complete_Delta_pd, (DeltaS_UU_pd W_pd complete_Delta_pd), (Gamma_exists_iff W_psd).
by generalize product_inv, (pd_iff_invertible (product_psd W_psd)); tauto.
Qed.

End CompleteGraphs.

Definition half : rat := 2%:R^-1.
Definition weights : 'M[rat]_(2 + 2) := const_mx half + half%:M.

Lemma weights_pd : pd weights.
Proof.
apply: pd_add (pd_scalar _ _) => //.
have := psd_congruence (const_mx 1 : 'rV[rat]_(2 + 2)) (pd_psd (pd_scalar 1 (isT : 0 < half))).
by rewrite mul_mx_scalar; congr psd; apply/matrixP => i j; rewrite !mxE big_ord1 !mxE !mulr1.
Qed.

Lemma weights_positive i j : 0 < weights i j.
Proof. by rewrite !mxE; case: (i == j). Qed.

Lemma weights_unit_scale : has_unit_scale weights.
Proof. by move=> i j; rewrite !mxE eqxx; split; [apply/eqP | case: (i == j)]. Qed.

Lemma weights_degrees i : 0 < \sum_j weights i j.
Proof.
rewrite (bigD1 i) //= ltr_wpDr ?weights_positive // sumr_ge0 // => j _.
by apply/ltW/weights_positive.
Qed.

Definition example (penalty : 'M[rat]_2) : graph :=
  @Graph _ 2 2 weights (\col_i (-1) ^+ i) penalty
    weights_pd.1 (fun i j => ltW (weights_positive i j)) weights_degrees.

(** * The generated statements *)

Definition unpenalized := example 0.
Definition penalized := example 1%:M.

Definition facts_of penalty :=
  @complete_hypotheses (example penalty) weights_pd weights_positive ord0.
Definition unpenalized_facts := conj (facts_of 0) (erefl : @G (example 0) = 0).
Definition penalty_pd : pd (@G (example 1%:M)) := pd_scalar _ ltr01.
Definition penalized_facts := (
  facts_of 1%:M, penalty_pd, pd_psd penalty_pd,
  ex_intro (fun gamma => @G (example 1%:M) = gamma%:M) 1 erefl,
  pd_invertible (@H_pd (example 1%:M) (pd_psd weights_pd) (or_introl penalty_pd)),
  weights_unit_scale : has_unit_scale (@W (example 1%:M))).

(** Each hypothesis is one of these facts, word for word, so logic alone does the rest. *)
Ltac from_facts instance facts :=
  let g := eval red in instance in
  exists g; red; generalize facts; generalize g; intro; tauto.

(** * The statements of Further.v *)

Section OnTheExample.
Let g := penalized.
Existing Instance g.
Let one : 'cV[R]_u := const_mx 1.

Lemma limit_rate_met : limit_rate_applies.
Proof. by exists 1; split; [apply: pd_psd weights_pd | apply: ltr01 |]. Qed.

Lemma sandwich_met : sandwich_applies.
Proof. by exists 0; rewrite scale0r subr0; split=> //; apply: pd_psd weights_pd. Qed.

Lemma identity_z_matrix : is_z_matrix 1%:M.
Proof. by move=> i j /negPf differ; rewrite mxE differ. Qed.

Lemma one_positive : is_positive one.
Proof. by move=> i; rewrite mxE ltr01. Qed.

Lemma comparison_principle_met : comparison_principle_applies.
Proof.
exists 1%:M, one, one, one; split; rewrite ?mul1mx //; try exact: one_positive.
  exact: identity_z_matrix.
by move=> i; rewrite mxE normr1.
Qed.

Lemma diagonal_minorant_met : diagonal_minorant_applies.
Proof. by exists 1%:M, one; split; [apply: trmx1 | apply: identity_z_matrix | apply: one_positive]. Qed.

Lemma dominance_met : dominance_applies.
Proof.
exists (-1) => i; rewrite mulN1r /D /row_sums 2!mxE eqxx mulr1n (bigD1 i) // opprD lerD2r.
by apply: (@le_trans _ _ 0); rewrite ?oppr_le0; apply: W_nonnegative.
Qed.

Lemma energy_bound_met : energy_bound_applies.
Proof.
exists (diag_mx one^T), one, one, (diag_mx one^T *m one); split=> //; last exact: one_positive.
by rewrite subrr; split=> [|x]; rewrite ?trmx0 // form_null ?mul0mx.
Qed.

End OnTheExample.

Create HintDb met discriminated.
#[export] Hint Resolve limit_rate_met sandwich_met comparison_principle_met : met.
#[export] Hint Resolve diagonal_minorant_met dominance_met energy_bound_met : met.

(** Proves [exists g, NAME_applies], for each NAME of Statements.v and Further.v. *)
Ltac meet_hypotheses :=
  solve [ exists penalized; auto 1 with met nocore
        | from_facts penalized penalized_facts
        | from_facts unpenalized unpenalized_facts ].
