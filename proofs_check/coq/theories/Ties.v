(** A tie in the supervised fit that f breaks at every γ > 0.

    Evaluation can try only one γ. So it checks a criterion that does not read γ. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import Renamed Vocabulary Forms Paper Cases.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Lemma by_criterion cases (C P Q : graph -> Prop) : (forall g, C g -> P g) ->
  holds_on cases (fun g => C g /\ Q g) -> holds_on cases (fun g => P g /\ Q g).
Proof. by move=> suffices_ holds c /holds[exist every]; split=> // g /every[/suffices_]. Qed.

Section OnAGraph.
Variable g : graph.
Let K := UU (@DeltaS g).
Let b := UL (@DeltaS g) *m Y_L.

(** If Kb = κb, then f = f_∞ − S_·U b / (κ + γ). *)
Definition breaks_a_tie := [/\ invertible (@D g), psd K,
  exists j, let kappa := (K *m b) j 0 / b j 0 in 0 <= kappa /\ K *m b = kappa *: b &
  exists i, [/\ f_tilde i 0 = 0, f_infinity i 0 = 0 & (rsubmx S *m b) i 0 != 0]].

Lemma sign_limit_criterion : breaks_a_tie -> forall gamma : R, 0 < gamma ->
  invertible (@D g) /\ invertible (K + gamma *: 1%:M) /\
  ~ signs (S *m col_mx Y_L (- (invmx (K + gamma *: 1%:M) *m b))) = signs f_tilde.
Proof.
case=> degrees K_psd [j]; move: (_ / _) => kappa [kappa_ge0 eigen] [i [tie limit pull]].
move=> gamma gamma_gt0; have pole : kappa + gamma != 0 by rewrite lt0r_neq0 // ltr_wpDl.
have inv : invertible (K + gamma *: 1%:M).
  by rewrite scalemx1; apply/pd_invertible/pd_add/pd_scalar.
do 2!split=> //; have -> : invmx (K + gamma *: 1%:M) *m b = (kappa + gamma)^-1 *: b.
  apply: (cancel_left inv); rewrite (mulKVmx inv) -scalemxAr mulmxDl eigen -scalemxAl mul1mx.
  by rewrite -scalerDl scalerA mulVf // scale1r.
have left_half : lsubmx (@S g) *m Y_L = f_infinity.
  by rewrite /f_infinity -[S in LHS]submxK block_mxEh row_mxKl.
rewrite -[S in S *m _]hsubmxK mul_row_col left_half -scaleNr -scalemxAr => /colP/(_ i).
move: (rsubmx S *m b) pull => s pull.
rewrite [LHS]mxE [RHS]mxE tie sgr0 mxE limit add0r mxE => /eqP.
by rewrite sgr_eq0 mulf_eq0 oppr_eq0 invr_eq0 (negbTE pole) (negbTE pull).
Qed.

End OnAGraph.
