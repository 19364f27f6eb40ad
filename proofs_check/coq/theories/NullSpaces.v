(** Null spaces of any matrix: their dimension, and the projector onto them. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix mxalgebra.
From JHF Require Import MatrixRing Vocabulary Forms.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section NullSpaces.
Variable F : realFieldType.

Lemma null_by_columns m n p (A : 'M[F]_(m, n)) (X : 'M_(n, p)) :
  A *m X = 0 <-> forall k, A *m col k X = 0.
Proof.
split=> [null k|null]; first by rewrite colE mulmxA null mul0mx.
apply/matrixP => i k; have /colP/(_ i) := null k.
by rewrite colE mulmxA -colE mxE => ->; rewrite !mxE.
Qed.

Lemma psd_UU_null l u p (A : 'M[F]_(l + u)) (X : 'M_(u, p)) :
  psd A -> UU A *m X = 0 <-> A *m col_mx 0 X = 0.
Proof.
move=> A_psd; split=> [/null_by_columns null|/eqP].
  apply/null_by_columns => k; apply: (psd_form_eq0 A_psd).
  by rewrite col_col_mx col0 -form_UU form_null.
by rewrite -{1}[A]submxK mul_block_col !mulmx0 !add0r col_mx_eq0 => /andP[_ /eqP].
Qed.

Lemma psd_UU_null_UL l u p (A : 'M[F]_(l + u)) (X : 'M_(u, p)) :
  psd A -> UU A *m X = 0 -> X^T *m UL A = 0.
Proof.
move=> A_psd /(psd_UU_null _ A_psd)/eqP.
rewrite -{1}[A]submxK mul_block_col !mulmx0 !add0r col_mx_eq0 => /andP[/eqP top _].
by rewrite -(trmx_LU A_psd.1) -trmx_mul top trmx0.
Qed.

(** * Dimension *)

Section Dimension.
Variables (m n : nat) (A : 'M[F]_(m, n)).
Let basis := (kermx A^T)^T.

Let basis_null : A *m basis = 0.
Proof. by rewrite -[A in LHS]trmxK -trmx_mul mulmx_ker trmx0. Qed.

Let basis_rank : nullity A = rank basis.
Proof. by rewrite /nullity /rank mxrank_tr mxrank_ker mxrank_tr natrB ?rank_leq_col. Qed.

Lemma rank_le_nullity p (X : 'M_(n, p)) : A *m X = 0 -> rank X <= nullity A.
Proof.
move=> /mulmx0_rank_max; rewrite -(ler_nat F) natrD -subr_ge0 => total.
by rewrite -subr_ge0 -addrA -opprD.
Qed.

Lemma nullity_le_bound (bound : F) :
  (forall X : 'M_n, A *m X = 0 -> rank X <= bound) -> nullity A <= bound.
Proof. by rewrite basis_rank; apply. Qed.

Lemma nullity_spanned p (B : 'M_(n, p)) :
  A *m B = 0 -> (forall X : 'M_n, A *m X = 0 -> exists Y, B *m Y = X) -> nullity A = rank B.
Proof.
move=> null spans; apply/eqP; rewrite eq_le rank_le_nullity // andbT.
by apply: nullity_le_bound => X /spans [Y <-]; rewrite ler_nat mxrankM_maxl.
Qed.

End Dimension.

(** Q maps the null space of B onto a space that holds that of A. *)
Lemma nullity_le m n m' n' (A : 'M[F]_(m, n)) (B : 'M_(m', n')) Q :
  (forall X : 'M_n, A *m X = 0 -> exists2 Y, B *m Y = 0 & Q *m Y = X) -> nullity A <= nullity B.
Proof.
move=> onto; apply: nullity_le_bound => X /onto [Y /rank_le_nullity + <-].
by apply: le_trans; rewrite ler_nat mxrankM_maxr.
Qed.

(** * The projector *)

Lemma gram_invertible m n (B : 'M[F]_(m, n)) : row_free B -> invertible (B *m B^T).
Proof.
move=> free; apply: injective_invertible => x /(form_null x).
rewrite -{1}[B]trmxK -[B^T^T]mulmx1 form_congruence => /(pd_form_eq0 (pd_scalar _ ltr01)) null.
by apply/trmx_inj/(row_free_inj free); rewrite /= -[B]trmxK -trmx_mul null !trmx0 mul0mx.
Qed.

Section Projector.
Variables (n : nat) (A : 'M[F]_n).
Local Notation N := (null_projector A).

Lemma projector_symmetric : N^T = N.
Proof.
rewrite /null_projector; move: (row_base A) => B.
by rewrite !transposes trmx_inv !transposes mulmxA.
Qed.

Lemma projector_null : A *m N = 0.
Proof.
rewrite -{1}(mulmx_base A) -mulmxA /null_projector.
move: (row_base A) (gram_invertible (row_base_free A)) => B inv.
by rewrite mulmxBr mulmx1 !(mulmxA B) mulmxV // mul1mx subrr mulmx0.
Qed.

Lemma projector_fixes p (X : 'M_(n, p)) : A *m X = 0 -> N *m X = X.
Proof.
move=> null; have /submxP [T rows] : (row_base A <= A)%MS by rewrite eq_row_base.
have zero : row_base A *m X = 0 by rewrite rows -mulmxA null mulmx0.
rewrite /null_projector; move: (row_base A) zero => B zero.
by rewrite mulmxBl mul1mx -(mulmxA _ B X) zero mulmx0 subr0.
Qed.

Lemma projector_psd : psd N.
Proof.
have := psd_congruence N (pd_psd (pd_scalar n ltr01)).
by rewrite mulmx1 projector_symmetric (projector_fixes projector_null).
Qed.

Lemma completed_invertible : psd A -> invertible (A + N).
Proof.
move=> A_psd; apply: injective_invertible => x /(form_null x).
by move=> /(psd_add_eq0 A_psd projector_psd) [/projector_fixes->].
Qed.

(** A null space that lies in another is all of it iff the ranks are equal. *)
Lemma same_rank_iff (B : 'M[F]_n) :
  (forall X : 'M_n, B *m X = 0 -> A *m X = 0) -> B *m N = 0 <-> rank A = rank B.
Proof.
move=> inside; have in_kernel (M X : 'M[F]_n) : (X <= kermx M^T)%MS <-> M *m X^T = 0.
  rewrite -[M in M *m _]trmxK -trmx_mul; split=> [/sub_kermxP->|null]; first exact: trmx0.
  by apply/sub_kermxP/trmx_inj; rewrite null trmx0.
have smaller : (kermx B^T <= kermx A^T)%MS by apply/in_kernel/inside/in_kernel.
have [_] := mxrank_leqif_sup smaller; rewrite !mxrank_ker !mxrank_tr -(eqr_nat F).
rewrite !natrB ?rank_leq_col // (inj_eq (addrI _)) eqr_opp eq_sym => same.
split=> [null|/eqP].
  apply/eqP; rewrite [_ == _]same; apply/in_kernel.
  by have /in_kernel/projector_fixes<- := submx_refl (kermx A^T); rewrite mulmxA null mul0mx.
rewrite [_ == _]same -[N]trmxK => larger; apply/in_kernel/(submx_trans _ larger)/in_kernel.
by rewrite trmxK projector_null.
Qed.

End Projector.

End NullSpaces.
