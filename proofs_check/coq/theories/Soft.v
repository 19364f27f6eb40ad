(** Section 4.1: (18) and (19), for any positive definite quadratic loss and any η > 0. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import MatrixRing Vocabulary Forms Paper Statements Laplacian Offsets.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Lemma loss_pd (F : realFieldType) n (B : 'M[F]_n) : pd (B^T *m B + 1%:M).
Proof.
apply: pd_add (pd_scalar _ ltr01).
by have := psd_congruence B (pd_psd (pd_scalar n ltr01)); rewrite mulmx1.
Qed.

Section OnAGraph.
Context {g : graph}.

Section AnyLoss.
Variables (K : 'M[R]_l) (eta : R).
Hypotheses (K_pd : pd K) (eta_gt0 : 0 < eta) (Delta_pd : pd (UU Delta)).
Let Delta_inv := pd_invertible Delta_pd.
Let b := invmx (K + eta *: Delta_star_LL) *m (K *m Y_L).

Lemma Delta_star_psd : psd Delta_star_LL.
Proof. exact: psd_schur prop_7_holds Delta_inv. Qed.

Lemma boundary_exists : invertible (K + eta *: Delta_star_LL).
Proof.
by rewrite addrC; apply/pd_invertible/(pd_add (psd_scale (ltW eta_gt0) Delta_star_psd) K_pd).
Qed.

Lemma boundary_equation : K *m (Y_L - b) = eta *: (Delta_star_LL *m b).
Proof.
rewrite mulmxBr -[X in X - _](mulKVmx boundary_exists) -/b.
by rewrite mulmxDl addrC addKr scalemxAl.
Qed.

Lemma Delta_harmonic p (x : 'M_(l, p)) :
  Delta *m col_mx x (extension_UL *m x) = col_mx (Delta_star_LL *m x) 0.
Proof.
have solves : UU Delta *m extension_UL = UL W.
  by rewrite /extension_UL S_UL (Delta_solves _ Delta_inv).
rewrite -[X in X *m _ = _]submxK mul_block_col; congr col_mx.
  by rewrite /Delta_star_LL -/W_LUL (W_LUL_by_extension Delta_pd) Delta_LU; mxring.
by rewrite mulmxA solves Delta_UL mulNmx addNr.
Qed.

Lemma soft_minimum t (d : 'M_(l + u, t))
    (h := (col_mx (col_mx b (extension_UL *m b))^T d^T)^T)
    (r := (col_mx Y_L^T (0 : 'M_(l, t))^T)^T - usubmx h)
    (Q := r^T *m K *m r + eta *: (h^T *m Delta *m h)) :
  UL Q = 0 /\ (pd ((0 : 'M_(l, t))^T *m 0 + d^T *m d) -> pd (UU Q)).
Proof.
have h_eq : h = row_mx (col_mx b (extension_UL *m b)) d by rewrite /h tr_col_mx !trmxK.
have r_eq : r = row_mx (Y_L - b) (- usubmx d).
  rewrite /r h_eq tr_col_mx !trmxK -[d in LHS]vsubmxK -block_mxEh block_mxEv col_mxKu.
  by rewrite opp_row_mx add_row_mx sub0r.
rewrite /Q r_eq h_eq !tr_row_mx [col_mx _ _ *m K]mul_col_mx [col_mx _ _ *m Delta]mul_col_mx.
rewrite !mul_col_row scale_block_mx add_block_mx block_mxKdl block_mxKdr; split.
  rewrite -mulmxA boundary_equation -[d^T *m _ *m _]mulmxA Delta_harmonic.
  rewrite -[X in X^T *m col_mx _ _]vsubmxK.
  by rewrite tr_col_mx mul_row_col mulmx0 addr0 -scalemxAr trmx_opp mulNmx scalerN addNr.
rewrite mulmx0 add0r => /pd_invertible independent.
have fit := psd_congruence (- usubmx d) (pd_psd K_pd).
have rough := psd_scale (ltW eta_gt0) (psd_congruence d prop_7_holds).
apply/(pd_iff_invertible (psd_add fit rough))/injective_invertible => x /(form_null x).
move=> /(psd_add_eq0 fit rough) [/(form_null x) + /(form_null x)/eqP].
rewrite form_scale mulf_eq0 (gt_eqF eta_gt0) !form_congruence => /(pd_form_eq0 K_pd)/eqP.
rewrite mulNmx oppr_eq0 mul_usub_mx => /eqP top /eqP/((pd_UU_iff prop_7_holds).1 Delta_pd _ top).
by move=> null; apply: (invertible_null independent); rewrite -mulmxA null mulmx0.
Qed.

Lemma clamping_iff : b = Y_L <-> Delta_star_LL *m Y_L = 0.
Proof.
split=> [clamped|null].
  have /esym/eqP := boundary_equation.
  by rewrite clamped subrr mulmx0 scalemx_eq0 (gt_eqF eta_gt0) => /eqP.
apply: (cancel_left boundary_exists).
by rewrite (mulKVmx boundary_exists) mulmxDl -scalemxAl null scaler0 addr0.
Qed.

End AnyLoss.

Theorem eq_19_holds : eq_19.
Proof.
move=> t B d eta eta_gt0 Delta_pd; have Delta_inv := pd_invertible Delta_pd.
split; first exact: D_inv.
split; first exact: complement_inv.
split=> //; split.
  rewrite -mulmxA (Delta_harmonic Delta_pd) tr_col_mx mul_row_col.
  by rewrite trmx1 mul1mx mulmx1 mulmx0 addr0.
split; first exact: boundary_exists (loss_pd B) eta_gt0 Delta_pd.
exact: soft_minimum (loss_pd B) eta_gt0 Delta_pd _ d.
Qed.

Theorem clamping_is_optimal_holds : clamping_is_optimal.
Proof.
move=> B eta eta_gt0 Delta_pd.
have no_penalty : (@Y_L g)^T *m Delta_star_LL *m Y_L = 0 <-> @Delta_star_LL g *m Y_L = 0.
  split=> [zero|null]; last by rewrite -mulmxA null mulmx0.
  by apply: (psd_form_eq0 (Delta_star_psd Delta_pd)); rewrite /form zero mxE.
generalize (clamping_iff (loss_pd B) eta_gt0 Delta_pd), (pd_invertible Delta_pd).
by generalize (boundary_exists (loss_pd B) eta_gt0 Delta_pd); tauto.
Qed.

End OnAGraph.
