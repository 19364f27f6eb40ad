(** Section 5: Proposition 12, by completing the square; and Display (31). *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import MatrixRing Vocabulary Forms Paper Statements Laplacian.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section OnAGraph.
Context {g : graph}.

Lemma H_pd : psd W -> pd G \/ G = 0 /\ pd (UU DeltaS) -> pd H.
Proof.
move=> /DeltaS_psd/psd_UU K_psd; rewrite /H.
by case=> [/(pd_add K_psd) //|[-> K_pd]]; rewrite addr0.
Qed.

Lemma normal_equations : invertible H -> H *m Y_hat_U = - (UL DeltaS *m Y_L).
Proof. by move=> H_inv; rewrite /Y_hat_U mulmxN mulKVmx. Qed.

(** * The objective as a bilinear form *)

Definition pairing p q (Y h : 'M[R]_(l + u, p)) (Y' h' : 'M_(l + u, q)) :=
  (Y - h)^T *m W *m (Y' - h') + h^T *m Delta *m h' + (dsubmx Y)^T *m G *m dsubmx Y'.

Lemma objective_pairing p (Y h : 'M_(l + u, p)) : objective Y h = pairing Y h Y h.
Proof. by []. Qed.

Lemma objective_beside p q (Y h : 'M_(l + u, p)) (Y' h' : 'M_(l + u, q)) :
  objective (col_mx Y^T Y'^T)^T (col_mx h^T h'^T)^T =
  block_mx (pairing Y h Y h) (pairing Y h Y' h') (pairing Y' h' Y h) (pairing Y' h' Y' h').
Proof.
rewrite /objective /pairing !tr_col_mx !trmxK.
have -> : dsubmx (row_mx Y Y') = row_mx (dsubmx Y) (dsubmx Y').
  by rewrite -[Y in LHS]vsubmxK -[Y' in LHS]vsubmxK -block_mxEh block_mxEv col_mxKd.
rewrite opp_row_mx add_row_mx !tr_row_mx ![col_mx _ _ *m W]mul_col_mx.
rewrite [col_mx _ _ *m Delta]mul_col_mx [col_mx _ _ *m G]mul_col_mx.
by rewrite !mul_col_row !add_block_mx.
Qed.

Lemma pairing_squares p q (Y h : 'M_(l + u, p)) (Y' h' : 'M_(l + u, q)) :
  pairing Y h Y' h' = (h - S *m Y)^T *m D *m (h' - S *m Y') +
                      (Y^T *m DeltaS *m Y' + (dsubmx Y)^T *m G *m dsubmx Y').
Proof.
have S_times_D : S^T *m D = W by rewrite -D_pd.1 -trmx_mul D_times_S W_symmetric.
rewrite /pairing /DeltaS /Delta !(trmx_add, trmx_opp) (trmx_mul S).
apply: (subtract (h^T - Y^T) D_times_S Y').
by apply: (subtract Y^T S_times_D (h' - S *m Y')); mxring.
Qed.

Lemma gradient_zero t (dY : 'M_(u, t)) df :
  invertible H -> pairing (col_mx 0 dY) df (col_mx Y_L Y_hat_U) f = 0.
Proof.
move=> /normal_equations; rewrite /H => normal.
rewrite pairing_squares /f subrr mulmx0 block_product !col_mxKd trmx0.
by apply: (subtract dY^T normal 1%:M); mxring.
Qed.

Lemma hessian t (dY : 'M_(u, t)) df (gap := df - S *m col_mx 0 dY) :
  pairing (col_mx 0 dY) df (col_mx 0 dY) df = gap^T *m D *m gap + dY^T *m H *m dY.
Proof.
rewrite pairing_squares -/gap block_product col_mxKd trmx0 /H; congr (_ + _).
by mxring.
Qed.

Section Minimum.
Hypotheses (G_sym : G^T = G) (H_is_pd : pd H).

Lemma hessian_psd t (dY : 'M_(u, t)) df : psd (pairing (col_mx 0 dY) df (col_mx 0 dY) df).
Proof.
by rewrite hessian; apply: psd_add; apply/psd_congruence/pd_psd; first exact: D_pd.
Qed.

Lemma hessian_null t (dY : 'M_(u, t)) df (x : 'cV_t) :
  pairing (col_mx 0 dY) df (col_mx 0 dY) df *m x = 0 -> dY *m x = 0 /\ df *m x = 0.
Proof.
rewrite hessian => /(squares_null D_pd H_is_pd) [+ dY_x].
by rewrite mulmxBl -mulmxA mul_col_mx dY_x mul0mx col_mx0 mulmx0 subr0.
Qed.

Lemma hessian_pd t (dY : 'M_(u, t)) df :
  pd ((col_mx (0 : 'M_(l, t)) dY)^T *m col_mx 0 dY + df^T *m df) ->
  pd (pairing (col_mx 0 dY) df (col_mx 0 dY) df).
Proof.
move=> /pd_invertible independent; apply/(pd_iff_invertible (hessian_psd _ _)).
apply: injective_invertible => x /hessian_null [dY_x df_x].
apply: (invertible_null independent).
by rewrite mulmxDl -!mulmxA mul_col_mx dY_x df_x mul0mx col_mx0 !mulmx0 addr0.
Qed.

Lemma rise dY df :
  objective (col_mx Y_L (Y_hat_U + dY)) (f + df) - objective (col_mx Y_L Y_hat_U) f =
  pairing (col_mx 0 dY) df (col_mx 0 dY) df.
Proof.
have -> : col_mx Y_L (Y_hat_U + dY) = col_mx Y_L Y_hat_U + col_mx 0 dY.
  by rewrite add_col_mx addr0.
have := gradient_zero dY df (pd_invertible H_is_pd).
move: (col_mx 0 dY) (col_mx Y_L Y_hat_U) f => step Y h zero.
have zero' : pairing Y h step df = 0.
  rewrite -[RHS]trmx0 -zero /pairing /Delta !transposes W_symmetric D_pd.1 G_sym.
  by mxring.
apply: (subtract 1%:M zero 1%:M); apply: (subtract 1%:M zero' 1%:M).
have -> : objective (Y + step) (h + df) = pairing (Y + step) (h + df) (Y + step) (h + df) by [].
have lower : dsubmx (Y + step) = dsubmx Y + dsubmx step by exact: linearD.
by rewrite objective_pairing /pairing lower !transposes; mxring.
Qed.

Lemma rise_eq0 (dY : 'cV_u) df :
  pairing (col_mx 0 dY) df (col_mx 0 dY) df = 0 <-> dY = 0 /\ df = 0.
Proof.
split=> [zero|[-> ->]]; last by rewrite hessian col_mx0 mulmx0 subr0 !mulmx0 addr0.
by rewrite -[dY]mulmx1 -[df]mulmx1; apply: hessian_null; rewrite zero mul0mx.
Qed.

End Minimum.

Theorem prop_12_holds : prop_12.
Proof.
move=> t dY df along_U along_LU [W_psd posed]; have H_is_pd := H_pd W_psd posed.
have G_sym : G^T = G by case: posed => [[] //|[-> _]]; rewrite trmx0.
rewrite objective_beside block_mxKdl block_mxKdr (rise G_sym H_is_pd).
have H_inv := pd_invertible H_is_pd.
generalize D_inv, (gradient_zero along_U along_LU H_inv), (@hessian_pd H_is_pd _ along_U along_LU).
by generalize (hessian_psd H_is_pd dY df), (rise_eq0 H_is_pd dY df); tauto.
Qed.

(** * Large penalties *)

Lemma distance_to_limit : f - f_infinity = rsubmx S *m Y_hat_U.
Proof.
rewrite /f /f_infinity; have -> : col_mx (LL S) (UL S) = lsubmx S.
  by rewrite -[S in RHS]submxK block_mxEh row_mxKl.
by rewrite -{1}[S]hsubmxK mul_row_col addrC addKr.
Qed.

Lemma response_bound (b := UL DeltaS *m Y_L) :
  psd W -> pd G -> psd (b^T *m (invmx G *m b) - Y_hat_U^T *m G *m Y_hat_U).
Proof.
move=> W_psd G_pd; have K_psd := psd_UU (DeltaS_psd W_psd); have G_inv := pd_invertible G_pd.
have := normal_equations (pd_invertible (H_pd W_psd (or_introl G_pd))).
rewrite /H -/b; move: (UU DeltaS) K_psd Y_hat_U => K K_psd Y /esym/(canRL opprK)->.
have inner := psd_congruence Y K_psd.
have := psd_add (psd_congruence (K *m Y) (psd_inverse (pd_psd G_pd))) (psd_add inner inner).
congr psd; apply/esym; rewrite !transposes K_psd.1 G_pd.1.
apply: (subtract (Y^T *m (K + G)) (mulVmx G_inv) Y).
by apply: (subtract Y^T (mulmxV G_inv) (K *m Y)); mxring.
Qed.

Lemma pseudoinverse_cancels n (d : 'rV[R]_n) :
  invertible (diag_mx d) -> diag_mx d *m diagonal_pseudoinverse (diag_mx d) = 1%:M.
Proof.
rewrite unitmxE unitfE det_diag => /prodf_neq0 nonzero.
rewrite mulmx_diag -diag_const_mx; congr diag_mx; apply/rowP => i.
by rewrite !mxE eqxx mulfV ?nonzero.
Qed.

Lemma limit_is_shrunken : invertible D_tilde_LL -> invertible D_tilde_UL ->
  f_infinity = col_mx (Q_L *m usubmx f_tilde) ((1%:M - Q_U) *m dsubmx f_tilde).
Proof.
move=> /pseudoinverse_cancels on_L /pseudoinverse_cancels on_U.
have -> : 1%:M - Q_U = invmx (UU D) *m D_tilde_UL.
  by rewrite -(mulVmx D_UU_inv) -mulmxBr {2}D_split block_mxKdr addrK.
rewrite /f_infinity /f_tilde !mul_col_mx col_mxKu col_mxKd S_LL S_UL.
rewrite /Q_L /S_tilde_LL /S_tilde_UL -!mulmxA (mulmxA D_tilde_LL) (mulmxA D_tilde_UL).
by rewrite on_L on_U !mul1mx.
Qed.

Theorem eq_31_holds : eq_31.
Proof.
move=> [W_psd G_pd]; have H_inv := pd_invertible (H_pd W_psd (or_introl G_pd)).
generalize D_inv, D_LL_inv, D_UU_inv, (pd_invertible G_pd).
by generalize distance_to_limit, (response_bound W_psd G_pd), limit_is_shrunken; tauto.
Qed.

End OnAGraph.
