(** Two quadratic forms in all their coordinates: that of (36), and the Hessian of (24).

    E_1 and E_2 are the upper and lower rows of an identity matrix. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import MatrixRing Vocabulary Forms Paper Statements Laplacian Minimizer.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section TwoSquares.
Variables (F : realFieldType) (m n p : nat) (A : 'M[F]_m) (B : 'M[F]_n).
Variables (X : 'M[F]_(m, p)) (Y : 'M[F]_(n, p)).
Local Notation V := (X^T *m A *m X + Y^T *m B *m Y).

Lemma first_square T : X *m T = 1%:M -> Y *m T = 0 -> T^T *m V *m T = A.
Proof.
move=> one zero; transitivity ((X *m T)^T *m A *m (X *m T) + (Y *m T)^T *m B *m (Y *m T)).
  by rewrite !trmx_mul; mxring.
by rewrite one zero trmx1 mul1mx mulmx1 mulmx0 addr0.
Qed.

Lemma first_square_psd T : X *m T = 1%:M -> Y *m T = 0 -> psd B -> psd V <-> psd A.
Proof.
move=> one zero B_psd; split=> [/(psd_congruence T)|A_psd]; first by rewrite first_square.
by apply: psd_add; apply: psd_congruence.
Qed.

Lemma first_square_pd T : X *m T = 1%:M -> Y *m T = 0 -> pd V -> pd A.
Proof.
move=> one zero V_pd; rewrite -(first_square one zero).
split=> [|x nonzero]; first exact: (psd_congruence T (pd_psd V_pd)).1.
rewrite form_congruence V_pd.2 //; apply: contraNneq nonzero => null.
by rewrite -[x]mul1mx -one -mulmxA null mulmx0.
Qed.

End TwoSquares.

Section OnAGraph.
Context {g : graph}.

Section Doubled.
Let E_1 := usubmx (1%:M : 'M[R]_(u + u)).
Let E_2 := dsubmx (1%:M : 'M[R]_(u + u)).
Let V := (E_1 + E_2)^T *m UU W *m (E_1 + E_2) + E_2^T *m UU Delta *m E_2.

Let lower p (a b : 'M_(u, p)) : E_2 *m col_mx a b = b.
Proof. by rewrite mul_dsub_mx mul1mx col_mxKd. Qed.

Let both p (a b : 'M_(u, p)) : (E_1 + E_2) *m col_mx a b = a + b.
Proof. by rewrite mulmxDl lower mul_usub_mx mul1mx col_mxKu. Qed.

Lemma doubled_psd : psd V <-> psd (UU W).
Proof.
by apply: (first_square_psd _ (T := col_mx 1%:M 0)) Delta_UU_psd; rewrite ?both ?lower ?addr0.
Qed.

Lemma doubled_pd : pd V <-> pd (UU W) /\ pd (UU Delta).
Proof.
split=> [V_pd|[W_pd Delta_pd]].
  split; first by apply: (first_square_pd (T := col_mx 1%:M 0)) V_pd; rewrite ?both ?lower ?addr0.
  move: V_pd; rewrite /V addrC.
  by apply: (first_square_pd (T := col_mx (- 1%:M) 1%:M)); rewrite ?both ?lower ?addNr.
apply/(pd_iff_invertible (doubled_psd.2 (pd_psd W_pd)))/injective_invertible => x.
move=> /(squares_null W_pd Delta_pd) []; rewrite -[x]vsubmxK both lower => + zero.
by rewrite zero addr0 => ->; rewrite col_mx0.
Qed.

End Doubled.

(** W_UU is Δ_UU S_UU plus the square W_UU D_UU⁻¹ W_UU. *)
Lemma product_psd_iff : psd (UU Delta *m UU S) <-> psd (UU W).
Proof.
split=> [Z_psd|W_psd]; last exact: pencil_psd W_psd Delta_UU_psd W_plus_Delta_UU D_times_S_UU.
have := psd_add Z_psd (psd_congruence (UU W) (psd_inverse (pd_psd (@D_UU_pd g)))).
by rewrite (trmx_UU W_symmetric) -mulmxA -S_UU -mulmxDl addrC W_plus_Delta_UU D_times_S_UU.
Qed.

Lemma product_pd_iff : pd (UU Delta *m UU S) <-> pd (UU W) /\ pd (UU Delta).
Proof.
generalize product_psd_iff, product_inv, (pd_iff_invertible Delta_UU_psd).
generalize (@pd_psd _ _ (UU W)), (@pd_psd _ _ (UU Delta *m UU S)).
by generalize (@pd_iff_invertible _ _ (UU W)), (@pd_iff_invertible _ _ (UU Delta *m UU S)); tauto.
Qed.

Theorem eq_36_holds : eq_36.
Proof.
split; first exact: D_inv.
split; first exact: iff_trans product_psd_iff (iff_sym doubled_psd).
by split; [apply: iff_trans product_pd_iff (iff_sym doubled_pd) | apply: product_pd_iff].
Qed.

(** Along Y_U, with f following as SY, the Hessian is H. *)
Theorem saddle_point_holds : saddle_point.
Proof.
move=> H_inv; set E_1 := usubmx 1%:M; rewrite objective_beside block_mxKdl block_mxKdr.
split; first exact: D_inv.
split; first exact: gradient_zero.
rewrite hessian addrC; pose T := col_mx 1%:M (@S g *m col_mx (0 : 'M_(l, u)) 1%:M).
have upper : E_1 *m T = 1%:M by rewrite mul_usub_mx mul1mx col_mxKu.
apply: iff_trans (first_square_psd _ upper _ (pd_psd D_pd)) _.
  by rewrite mulmxBl -mulmxA mul_col_mx upper mul0mx mul_dsub_mx mul1mx col_mxKd subrr.
by split=> [/pd_iff_invertible [_]|]; [apply | apply: pd_psd].
Qed.

End OnAGraph.
