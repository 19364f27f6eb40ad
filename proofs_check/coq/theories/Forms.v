(** Quadratic forms: definiteness, invertibility, and Schur complements. Nothing here is about
    graphs. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import Renamed MatrixRing Vocabulary.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Forms.
Variable R : realFieldType.

(** * Computing with a form *)

Section Bilinear.
Variable n : nat.
Implicit Types (A B : 'M[R]_n) (x y z : 'cV[R]_n).

Lemma form_entries A x y : form A x y = \sum_i \sum_j x i 0 * A i j * y j 0.
Proof.
rewrite /form mxE exchange_big; apply: eq_bigr => j _.
by rewrite mxE mulr_suml; apply: eq_bigr => i _; rewrite mxE.
Qed.

Lemma form_dot A x y : form A x y = \sum_i x i 0 * (A *m y) i 0.
Proof. by rewrite /form -mulmxA mxE; apply: eq_bigr => i _; rewrite mxE. Qed.

Lemma form_diag (d : 'rV_n) x : form (diag_mx d) x x = \sum_i d 0 i * x i 0 ^+ 2.
Proof. by rewrite form_dot mul_diag_mx; apply: eq_bigr => i _; rewrite mxE mulrCA. Qed.

Lemma form_comm A x y : A^T = A -> form A x y = form A y x.
Proof. by move=> sym; rewrite /form -[in LHS]sym -[y in LHS]trmxK -!trmx_mul mxE mulmxA. Qed.

Lemma form_add A B x y : form (A + B) x y = form A x y + form B x y.
Proof. by rewrite /form mulmxDr mulmxDl entry_add. Qed.

Lemma form_opp A x y : form (- A) x y = - form A x y.
Proof. by rewrite /form mulmxN mulNmx entry_opp. Qed.

Lemma form_scale a A x y : form (a *: A) x y = a * form A x y.
Proof. by rewrite /form -scalemxAr -scalemxAl mxE. Qed.

Lemma form_addr A x y z : form A x (y + z) = form A x y + form A x z.
Proof. by rewrite /form mulmxDr entry_add. Qed.

Lemma form_scaler A x a y : form A x (a *: y) = a * form A x y.
Proof. by rewrite /form -scalemxAr mxE. Qed.

Lemma form_mul A B x y : form (A *m B) x y = form A x (B *m y).
Proof. by rewrite /form !mulmxA. Qed.

Lemma form_null A x y : A *m y = 0 -> form A x y = 0.
Proof. by move=> null; rewrite /form -mulmxA null mulmx0 mxE. Qed.

Lemma symmetric_entry A i j : A^T = A -> A j i = A i j.
Proof. by move=> sym; rewrite -[in LHS]sym mxE. Qed.

Lemma sum_symmetrized (F : 'I_n -> 'I_n -> R) :
  (\sum_i \sum_j F i j) *+ 2 = \sum_i \sum_j (F i j + F j i).
Proof.
rewrite mulr2n [X in _ + X]exchange_big -big_split.
by apply: eq_bigr => i _; rewrite big_split.
Qed.

Lemma sum_symmetrized_ge0 (F : 'I_n -> 'I_n -> R) :
  (forall i j, 0 <= F i j + F j i) -> 0 <= \sum_i \sum_j F i j.
Proof.
move=> pairs; rewrite -(pmulrn_lge0 _ (isT : 0 < 2)%N) sum_symmetrized.
by do 2![apply: sumr_ge0 => ? _].
Qed.

End Bilinear.

Lemma form_congruence m n (A : 'M[R]_m) (T : 'M_(m, n)) x :
  form (T^T *m A *m T) x x = form A (T *m x) (T *m x).
Proof. by rewrite /form trmx_mul !mulmxA. Qed.

(** * Invertibility *)

Lemma injective_invertible n (A : 'M[R]_n) :
  (forall x : 'cV_n, A *m x = 0 -> x = 0) -> invertible A.
Proof.
move=> inj; rewrite -unitmx_tr unitmxE unitfE; apply/det0P => -[v /eqP + null]; apply.
by rewrite -[v]trmxK (inj v^T) ?trmx0 // -[A]trmxK -trmx_mul null trmx0.
Qed.

Lemma cancel_left n p (A : 'M[R]_n) (x y : 'M_(n, p)) : invertible A -> A *m x = A *m y -> x = y.
Proof. by move=> A_inv; apply: (can_inj (mulKmx A_inv)). Qed.

Lemma invertible_null n p (A : 'M[R]_n) (x : 'M_(n, p)) : invertible A -> A *m x = 0 -> x = 0.
Proof. by move=> A_inv null; apply: (cancel_left A_inv); rewrite mulmx0. Qed.

(** The two Schur complements of one block matrix are invertible together. *)
Lemma other_complement_invertible m n (X : 'M[R]_m) (Y : 'M_n) P Q :
  invertible X -> invertible Y ->
  invertible (X - P *m invmx Y *m Q) -> invertible (Y - Q *m invmx X *m P).
Proof.
move=> X_inv Y_inv first_inv; apply: injective_invertible => v /eqP.
rewrite mulmxBl subr_eq0 -!mulmxA => /eqP Yv; apply: (invertible_null Y_inv).
rewrite Yv (@invertible_null _ _ _ (invmx X *m _) first_inv) ?mulmx0 //.
by rewrite mulmxBl -!mulmxA -Yv mulKmx // mulKVmx // subrr.
Qed.

(** * Definiteness *)

Lemma psd_congruence m n (A : 'M[R]_m) (T : 'M_(m, n)) : psd A -> psd (T^T *m A *m T).
Proof. by move=> [sym ge0]; split=> [|x]; rewrite ?form_congruence // !transposes sym mulmxA. Qed.

Section Definite.
Variable n : nat.
Implicit Types (A B : 'M[R]_n) (x : 'cV[R]_n) (d : 'rV[R]_n).

Lemma psd_diag d : (forall i, 0 <= d 0 i) -> psd (diag_mx d).
Proof.
move=> ge0; split=> [|x]; first exact: tr_diag_mx.
by rewrite form_diag sumr_ge0 // => i _; rewrite mulr_ge0 ?sqr_ge0.
Qed.

Lemma pd_diag d : (forall i, 0 < d 0 i) -> pd (diag_mx d).
Proof.
move=> gt0; have ge0 i := ltW (gt0 i); have [sym form_ge0] := psd_diag ge0; split=> // x.
rewrite lt_def form_ge0 andbT form_diag; apply: contra => /eqP/psumr_eq0P terms.
apply/eqP/colP => i; rewrite mxE.
have /eqP := terms (fun i _ => mulr_ge0 (ge0 i) (sqr_ge0 _)) i isT.
by rewrite mulf_eq0 gt_eqF //= sqrf_eq0 => /eqP.
Qed.

Lemma pd_scalar (a : R) : 0 < a -> pd (a%:M : 'M_n).
Proof. by move=> gt0; rewrite -diag_const_mx; apply: pd_diag => i; rewrite mxE. Qed.

Lemma psd_add A B : psd A -> psd B -> psd (A + B).
Proof.
move=> [A_sym A_ge0] [B_sym B_ge0]; split=> [|x]; first by rewrite trmx_add A_sym B_sym.
by rewrite form_add addr_ge0.
Qed.

Lemma psd_scale a A : 0 <= a -> psd A -> psd (a *: A).
Proof.
move=> a_ge0 [sym ge0]; split=> [|x]; first by rewrite linearZ /= sym.
by rewrite form_scale mulr_ge0.
Qed.

Lemma pd_add A B : psd A -> pd B -> pd (A + B).
Proof.
move=> [A_sym A_ge0] [B_sym B_gt0]; split=> [|x nonzero]; first by rewrite trmx_add A_sym B_sym.
by rewrite form_add ltr_wpDl ?B_gt0.
Qed.

Lemma pd_psd A : pd A -> psd A.
Proof.
move=> [sym gt0]; split=> // x.
by have [->|/gt0/ltW //] := eqVneq x 0; rewrite form_null ?mulmx0.
Qed.

Lemma pd_form_eq0 A x : pd A -> form A x x = 0 -> x = 0.
Proof. by move=> [_ gt0] zero; apply/eqP; apply: contraT => /gt0; rewrite zero ltxx. Qed.

(** If y = Ax were not zero, the form would be -1 somewhere on the line y + tx. *)
Lemma psd_form_eq0 A x : psd A -> form A x x = 0 -> A *m x = 0.
Proof.
move=> [sym ge0] zero; set y := A *m x; apply: (pd_form_eq0 (pd_scalar ltr01)).
rewrite -form_mul mul1mx; apply/eqP; apply: contraT => nonzero.
pose t := - (form A y y + 1) / (2%:R * form A y x); have := ge0 (y + t *: x).
rewrite form_addr form_scaler !(form_comm (y + _) _ sym) !form_addr !form_scaler.
rewrite zero (form_comm x y sym).
have -> : form A y y + t * form A y x + t * (form A y x + t * 0) = -1 by rewrite /t; field.
by rewrite ler0N1.
Qed.

Lemma psd_add_eq0 A B x : psd A -> psd B -> form (A + B) x x = 0 -> A *m x = 0 /\ B *m x = 0.
Proof.
move=> A_psd B_psd /eqP; rewrite form_add paddr_eq0 ?A_psd.2 ?B_psd.2 //.
by case/andP=> /eqP/(psd_form_eq0 A_psd) ? /eqP/(psd_form_eq0 B_psd).
Qed.

Lemma pd_invertible A : pd A -> invertible A.
Proof. by move=> A_pd; apply: injective_invertible => x /(form_null x); apply: pd_form_eq0. Qed.

Lemma pd_iff_invertible A : psd A -> pd A <-> invertible A.
Proof.
move=> A_psd; split=> [|A_inv]; first exact: pd_invertible.
split=> [|x]; first exact: A_psd.1.
rewrite lt_def A_psd.2 andbT.
by apply: contra => /eqP/(psd_form_eq0 A_psd)/(invertible_null A_inv)->.
Qed.

Lemma psd_inverse A : psd A -> psd (invmx A).
Proof.
move=> A_psd; have [A_inv|singular] := boolP (invertible A); last by rewrite invmx_out.
by have := psd_congruence (invmx A) A_psd; rewrite trmx_inv A_psd.1 mulVmx // mul1mx.
Qed.

Lemma pd_add_iff A B : psd A -> psd B -> pd (A + B) <-> positive_on_null_space B A.
Proof.
move=> A_psd B_psd; split=> [[_ gt0] x /gt0 + /(form_null x) zero|positive].
  by rewrite form_add zero add0r.
have [sym ge0] := psd_add A_psd B_psd; split=> // x nonzero; rewrite lt_def ge0 andbT.
apply/eqP => /(psd_add_eq0 A_psd B_psd) [/(positive _ nonzero) + /(form_null x) zero].
by rewrite zero ltxx.
Qed.

End Definite.

(** A sum of two squares on definite matrices vanishes only where both factors do. *)
Lemma squares_null m n p (A : 'M[R]_m) (B : 'M_n) (P : 'M_(m, p)) (Q : 'M_(n, p)) (x : 'cV_p) :
  pd A -> pd B -> (P^T *m A *m P + Q^T *m B *m Q) *m x = 0 -> P *m x = 0 /\ Q *m x = 0.
Proof.
move=> A_pd B_pd /(form_null x)/eqP.
rewrite form_add !form_congruence paddr_eq0 ?(pd_psd A_pd).2 ?(pd_psd B_pd).2 //.
by case/andP=> /eqP/(pd_form_eq0 A_pd) ? /eqP/(pd_form_eq0 B_pd).
Qed.

(** * Blocks *)

Section Blocks.
Variables l u : nat.
Implicit Types A : 'M[R]_(l + u).

Definition schur A := LL A - LU A *m (invmx (UU A) *m UL A).

Lemma trmx_UU A : A^T = A -> (UU A)^T = UU A. Proof. by rewrite trmx_drsub => ->. Qed.
Lemma trmx_UL A : A^T = A -> (UL A)^T = LU A. Proof. by rewrite trmx_dlsub => ->. Qed.
Lemma trmx_LU A : A^T = A -> (LU A)^T = UL A. Proof. by rewrite trmx_ursub => ->. Qed.

Lemma block_product A p q (x : 'M_(l, p)) y (z : 'M_(l, q)) w :
  (col_mx x y)^T *m A *m col_mx z w =
  (x^T *m LL A + y^T *m UL A) *m z + (x^T *m LU A + y^T *m UU A) *m w.
Proof. by rewrite -[A in LHS]submxK tr_col_mx mul_row_block mul_row_col. Qed.

Lemma form_UU A x : form (UU A) x x = form A (col_mx 0 x) (col_mx 0 x).
Proof. by rewrite /form block_product trmx0 !mul0mx mulmx0 !add0r. Qed.

Lemma psd_UU A : psd A -> psd (UU A).
Proof. by move=> [sym ge0]; split=> [|x]; rewrite ?trmx_UU ?form_UU. Qed.

Lemma pd_UU_iff A : psd A -> pd (UU A) <-> forall x, usubmx x = 0 -> form A x x = 0 -> x = 0.
Proof.
move=> A_psd; split=> [UU_pd x top|inj].
  by rewrite -[x]vsubmxK top -form_UU => /(pd_form_eq0 UU_pd)->; rewrite col_mx0.
apply/(pd_iff_invertible (psd_UU A_psd))/injective_invertible => x /(form_null x).
by rewrite form_UU => /(inj _ (col_mxKu _ _))/eqP; rewrite col_mx_eq0 => /andP[_ /eqP].
Qed.

Lemma psd_schur A : psd A -> invertible (UU A) -> psd (schur A).
Proof.
move=> + UU_inv => /(psd_congruence (col_mx 1%:M (- (invmx (UU A) *m UL A)))).
rewrite block_product /schur trmx1; set T := _^T; congr psd.
by apply: (subtract (- T) (mulmxV UU_inv) (UL A)); mxring.
Qed.

End Blocks.

(** * Pencils: the spectrum of X = B⁻¹A, for a symmetric A and a definite B *)

Section Pencil.
Variables (n : nat) (A B X : 'M[R]_n).
Hypotheses (A_sym : A^T = A) (B_pd : pd B) (BX : B *m X = A).

Lemma eigenvalue_real a b : has_eigenvalue X a b -> b = 0.
Proof.
move=> [x [y [nonzero Xx Xy]]].
have mass : 0 < form B x x + form B y y.
  by case/orP: nonzero => /B_pd.2 gt0; [rewrite ltr_wpDr | rewrite ltr_wpDl];
    rewrite ?(pd_psd B_pd).2.
have skew : b * (form B x x + form B y y) = form A x y - form A y x.
  rewrite -BX !form_mul Xx Xy -scaleNr !form_addr !form_scaler (form_comm y x B_pd.1).
  by ring.
by apply: (mulIf (lt0r_neq0 mass)); rewrite skew (form_comm x y A_sym) subrr mul0r.
Qed.

Lemma eigenvalue_rayleigh a b : has_eigenvalue X a b ->
  exists2 x, x != 0 & form A x x = a * form B x x.
Proof.
move=> eigen; have b0 := eigenvalue_real eigen; case: eigen => x [y []].
rewrite b0 !scale0r subr0 add0r => /orP[] nonzero Xx Xy; [exists x | exists y] => //.
  by rewrite -BX form_mul Xx form_scaler.
by rewrite -BX form_mul Xy form_scaler.
Qed.

End Pencil.

Section SplitPencil.
Variables (n : nat) (A C B X : 'M[R]_n).
Hypotheses (A_psd : psd A) (C_psd : psd C) (sum : A + C = B).
Hypotheses (B_inv : invertible B) (BX : B *m X = A).

Let B_pd : pd B.
Proof. by apply/pd_iff_invertible => //; rewrite -sum; apply: psd_add. Qed.

Lemma pencil_spectrum : spectrum_in_01 X.
Proof.
move=> a b eigen; split; first exact: (eigenvalue_real A_psd.1 B_pd BX eigen).
have [x /B_pd.2 mass ratio] := eigenvalue_rayleigh A_psd.1 B_pd BX eigen.
by rewrite -(pmulr_lge0 _ mass) -(ger_pMl _ mass) -ratio A_psd.2 -sum form_add lerDl C_psd.2.
Qed.

Lemma pencil_radius : radius_below_one X <-> invertible C.
Proof.
split=> [below|/(pd_iff_invertible C_psd) C_pd a b eigen].
  apply: injective_invertible => x null; apply/eqP; apply: contraT => nonzero.
  have fixed : X *m x = x by apply: (cancel_left B_inv); rewrite mulmxA BX -sum mulmxDl null addr0.
  have /below : has_eigenvalue X 1 0.
    by exists x, 0; rewrite nonzero fixed mulmx0 !scale0r !scale1r subr0 addr0.
  by rewrite expr1n expr0n addr0 ltxx.
have [-> /andP[ge0 _]] := pencil_spectrum eigen; rewrite expr0n addr0 expr_lt1 //.
have [x nonzero ratio] := eigenvalue_rayleigh A_psd.1 B_pd BX eigen.
by rewrite -(gtr_pMl _ (B_pd.2 _ nonzero)) -ratio -sum form_add ltrDl C_pd.2.
Qed.

Lemma pencil_squares : C *m X = X^T *m C *m X + (1%:M - X)^T *m A *m (1%:M - X).
Proof.
have swap : A *m (1%:M - X) = C *m X by apply: (subtract (- 1%:M) BX 1%:M); rewrite -sum; mxring.
by rewrite -!mulmxA swap !transposes; mxring.
Qed.

Lemma pencil_psd : psd (C *m X).
Proof. by rewrite pencil_squares; apply: psd_add; apply: psd_congruence. Qed.

End SplitPencil.

End Forms.
