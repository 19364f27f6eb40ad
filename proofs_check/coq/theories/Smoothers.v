(** Sections 5.1 and 5.2: results 14 to 21. Theorem 18 is Theorem 21 at G = 0.

    Z is Δ_UU S_UU, and M is the sum of the two Schur complements. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import MatrixRing Vocabulary Forms Paper Statements Laplacian Minimizer.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section OnAGraph.
Context {g : graph}.
Local Notation Z := (UU Delta *m UU S).
Local Notation M := (W_star_LL + Delta_star_LL).
Local Notation M_gamma := (W_star_LL_gamma + Delta_star_LL_gamma).
Local Notation f_L := (LL S *m Y_L + LU S *m Y_hat_U).

Lemma through_L_psd : psd (UL W *m invmx (LL D) *m LU W).
Proof.
by rewrite -(trmx_LU W_symmetric); apply/psd_congruence/psd_inverse/pd_psd/D_LL_pd.
Qed.

(** * No penalty *)

Section Unpenalized.
Hypotheses (W_psd : psd W) (W_UU_inv : invertible (UU W)) (Delta_UU_inv : invertible (UU Delta)).
Let Z_inv := product_inv.2 (conj W_UU_inv Delta_UU_inv).
Let Z_psd := product_psd W_psd.
Let W_star_psd : psd W_star_LL := psd_schur W_psd W_UU_inv.
Let Delta_star_psd : psd Delta_star_LL := psd_schur prop_7_holds Delta_UU_inv.

Lemma W_UU_inverse : invmx Z *m (1%:M - UU S)^T = invmx (UU W).
Proof.
by apply: (cancel_left Z_inv); rewrite mulKVmx // trmx_complement S_UU !mulmxA mulmxK.
Qed.

Lemma Delta_UU_inverse : invmx Z *m (UU S)^T = invmx (UU Delta).
Proof.
by apply: (cancel_left Z_inv); rewrite mulKVmx // -Z_psd.1 trmx_mul Delta_UU_psd.1 mulmxK.
Qed.

Lemma M_complement : M = LL D - LU W *m invmx Z *m UL W.
Proof.
rewrite /W_star_LL /Delta_star_LL -W_UU_inverse -Delta_UU_inverse.
by rewrite Delta_LL Delta_LU Delta_UL trmx_add trmx_opp trmx1; mxring.
Qed.

Lemma extension_by_Delta : extension_UL = invmx (UU Delta) *m UL W.
Proof. by apply: (cancel_left Delta_UU_inv); rewrite /extension_UL S_UL Delta_solves ?mulKVmx. Qed.

Lemma D_times_A : LL D *m A = LU W *m invmx Z *m UL W.
Proof.
have S_inv := S_UU_inv W_UU_inv.
rewrite /A extension_by_Delta S_LU -!mulmxA (mulKVmx D_LL_inv); congr (_ *m _).
by apply: (cancel_left Z_inv); rewrite mulKVmx // -mulmxA !mulKVmx.
Qed.

Lemma M_psd : psd M.
Proof. exact: psd_add W_star_psd Delta_star_psd. Qed.

Lemma A_pencil : spectrum_in_01 A /\ (radius_below_one A <-> invertible M).
Proof.
have := psd_congruence (UL W) (psd_inverse Z_psd); rewrite (trmx_UL W_symmetric) => rest_psd.
have sum : LU W *m invmx Z *m UL W + M = LL D by rewrite M_complement addrC subrK.
split; first exact: pencil_spectrum rest_psd M_psd sum D_LL_inv D_times_A.
exact: pencil_radius rest_psd M_psd sum D_LL_inv D_times_A.
Qed.

Lemma M_inv_iff : invertible (UU DeltaS) <-> invertible M.
Proof.
by rewrite M_complement DeltaS_UU; split; apply: other_complement_invertible; rewrite ?D_LL_inv.
Qed.

Lemma Gamma_spectrum : invertible M -> spectrum_in_01 Gamma_LL.
Proof.
by move=> M_inv; apply: pencil_spectrum W_star_psd Delta_star_psd erefl M_inv (mulKVmx M_inv _).
Qed.

End Unpenalized.

Lemma Gamma_exists_iff : psd W ->
  pd (UU DeltaS) <-> invertible (UU W) /\ invertible (UU Delta) /\ invertible M.
Proof.
move=> W_psd; have Z_inv : pd (UU DeltaS) -> invertible Z.
  by move=> /(pd_add through_L_psd); rewrite DeltaS_UU addrC subrK => /pd_invertible.
generalize product_inv, (M_inv_iff W_psd), (pd_iff_invertible (psd_UU (DeltaS_psd W_psd))).
by tauto.
Qed.

Lemma complements_pd_iff : psd W -> pd (UU DeltaS) <-> pd (UU W) /\ pd (UU Delta) /\ pd M.
Proof.
move=> W_psd; have := fun W_inv Delta_inv => pd_iff_invertible (M_psd W_psd W_inv Delta_inv).
generalize (Gamma_exists_iff W_psd), (pd_iff_invertible (psd_UU W_psd)).
by generalize (pd_iff_invertible Delta_UU_psd); tauto.
Qed.

Lemma radii_iff : psd W -> pd (UU DeltaS) <->
  radius_below_one (UU S) /\ radius_below_one (1%:M - UU S) /\ radius_below_one A.
Proof.
move=> W_psd; have := fun W_inv Delta_inv => (A_pencil W_psd W_inv Delta_inv).2.
by generalize (Gamma_exists_iff W_psd), (radius_S_UU W_psd), (radius_complement W_psd); tauto.
Qed.

Theorem lemma_14_holds : lemma_14.
Proof.
move=> [W_psd /pd_invertible/product_inv [W_inv Delta_inv]].
generalize (A_pencil W_psd W_inv Delta_inv).1, D_inv, (S_UU_inv W_inv), (complement_inv Delta_inv).
by tauto.
Qed.

Theorem lemma_15_holds : lemma_15.
Proof.
move=> W_psd; split; first exact: D_inv.
split.
  by case=> /(radius_S_UU W_psd)/complement_inv ? /(radius_complement W_psd)/S_UU_inv.
split; first by case=> /pd_invertible ? /pd_invertible.
split; first exact: radii_iff.
by split; [apply: complements_pd_iff | apply: Gamma_exists_iff].
Qed.

Theorem prop_16_holds : prop_16.
Proof.
move=> W_psd; split; first exact: D_inv.
by split; [case=> /pd_invertible ? /pd_invertible | apply: complements_pd_iff].
Qed.

Theorem prop_19_holds : prop_19.
Proof. by move=> [W_psd [W_inv [Delta_inv]]]; apply: Gamma_spectrum. Qed.

(** * Any penalty that makes H definite *)

Lemma f_blocks : f = col_mx f_L (UL S *m Y_L + UU S *m Y_hat_U).
Proof. by rewrite -mul_block_col submxK. Qed.

Lemma M_gamma_complement : M_gamma = LL D - LU W *m C_gamma *m UL W.
Proof.
rewrite /W_star_LL_gamma /Delta_star_LL_gamma /W_inverse_UU_gamma /Delta_inverse_UU_gamma.
by rewrite Delta_LL Delta_LU Delta_UL trmx_add trmx_opp trmx1; mxring.
Qed.

Section Penalized.
Hypothesis H_is_pd : pd H.

Lemma Z_plus_G_pd : pd (Z + G).
Proof. by have := pd_add through_L_psd H_is_pd; rewrite /H DeltaS_UU; congr pd; mxring. Qed.

Lemma M_gamma_inv : invertible M_gamma.
Proof.
rewrite M_gamma_complement.
apply: other_complement_invertible (pd_invertible Z_plus_G_pd) D_LL_inv _.
by rewrite addrAC -DeltaS_UU; apply: pd_invertible H_is_pd.
Qed.

Lemma response_from_boundary : Y_hat_U = C_gamma *m (UL W *m f_L - UU Delta *m UL S *m Y_L).
Proof.
have inv := pd_invertible Z_plus_G_pd; apply: (cancel_left inv); rewrite mulKVmx //.
have := normal_equations (pd_invertible H_is_pd); rewrite /H DeltaS_UU DeltaS_UL S_LU => normal.
by apply: (subtract 1%:M normal 1%:M); mxring.
Qed.

Lemma labeled_fit : f_L = Gamma_LL_gamma *m Y_L.
Proof.
apply: (cancel_left M_gamma_inv).
rewrite /Gamma_LL_gamma -[_ *m _ *m Y_L]mulmxA (mulKVmx M_gamma_inv) M_gamma_complement.
have averaged : LL D *m f_L = LL W *m Y_L + LU W *m Y_hat_U.
  by rewrite S_LL S_LU mulmxDr -!mulmxA !(mulKVmx D_LL_inv).
have := response_from_boundary; rewrite S_UL => response.
rewrite /W_star_LL_gamma /W_inverse_UU_gamma trmx_complement.
by apply: (subtract 1%:M averaged 1%:M); apply: (subtract (LU W) response 1%:M); mxring.
Qed.

Lemma decomposition : f = col_mx (Gamma_LL_gamma *m Y_L) (harmonic_part + supervised_part).
Proof.
rewrite f_blocks labeled_fit {1}response_from_boundary labeled_fit; congr col_mx.
rewrite /harmonic_part /supervised_part /Delta_inverse_UU_gamma.
by rewrite trmx_mul trmxK trmx_inv Z_plus_G_pd.1 -/C_gamma Delta_UL; mxring.
Qed.

End Penalized.

Theorem theorem_21_holds : theorem_21.
Proof.
move=> [W_psd G_pd]; have H_is_pd := H_pd W_psd (or_introl G_pd).
generalize D_inv, (pd_invertible H_is_pd), (pd_invertible (Z_plus_G_pd H_is_pd)).
by generalize (M_gamma_inv H_is_pd), (decomposition H_is_pd); tauto.
Qed.

Theorem lemma_20_holds : lemma_20.
Proof. by move=> /theorem_21_holds [-> [-> [-> [-> ->]]]]; rewrite col_mxKu. Qed.

Theorem theorem_18_holds : theorem_18.
Proof.
move=> [W_psd [G0 Gamma_exists]]; have [W_inv [Delta_inv _]] := Gamma_exists.
have H_is_pd : pd H by rewrite /H G0 addr0; apply/(Gamma_exists_iff W_psd).
have of_W : W_inverse_UU_gamma = invmx (UU W).
  by rewrite -W_UU_inverse // /W_inverse_UU_gamma /C_gamma G0 addr0.
have of_Delta : Delta_inverse_UU_gamma = invmx (UU Delta).
  by rewrite -Delta_UU_inverse // /Delta_inverse_UU_gamma /C_gamma G0 addr0.
have of_Gamma : Gamma_LL_gamma = Gamma_LL.
  rewrite /Gamma_LL_gamma /W_star_LL_gamma /Delta_star_LL_gamma of_W of_Delta.
  by rewrite -!(mulmxA (LU _)).
have harmonic : f = col_mx (Gamma_LL *m Y_L) (extension_UL *m (Gamma_LL *m Y_L)).
  rewrite (decomposition H_is_pd) /harmonic_part /supervised_part of_Gamma of_Delta; congr col_mx.
  by rewrite trmx_inv Delta_UU_psd.1 mulVmx // extension_by_Delta // Delta_UL; mxring.
have fixed : dsubmx (S *m f) = dsubmx f.
  have step : (1%:M - UU S) *m extension_UL = UL S := mulKVmx (complement_inv Delta_inv) _.
  rewrite harmonic -[S in LHS]submxK mul_block_col !col_mxKd.
  by apply: (subtract (- 1%:M) step (Gamma_LL *m Y_L)); mxring.
by generalize D_inv, (pd_invertible H_is_pd), (complement_inv Delta_inv); tauto.
Qed.

Theorem lemma_17_holds : lemma_17.
Proof. by move=> /theorem_18_holds [-> [-> [_ [-> _]]]]; rewrite col_mxKu. Qed.

End OnAGraph.
