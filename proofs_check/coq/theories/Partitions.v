(** Sections 3 and 4: the components of the three graphs, and the null spaces that they span. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import MatrixRing Vocabulary Forms NullSpaces Paper Statements.
From JHF Require Import Laplacian Components Averages Offsets Soft.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

(** * The signs of nonnegative matrices *)

Section Supports.
Variable F : realFieldType.

Lemma same_signs m n (A B : 'M[F]_(m, n)) : is_nonnegative A -> is_nonnegative B ->
  (forall i j, (A i j != 0) = (B i j != 0)) -> signs A = signs B.
Proof.
move=> A_ge0 B_ge0 same; apply/matrixP => i j.
by rewrite !mxE !sgr_def !ltNge A_ge0 B_ge0 same.
Qed.

Lemma product_neq0 m n p (A : 'M[F]_(m, n)) (B : 'M_(n, p)) i j :
  is_nonnegative A -> is_nonnegative B ->
  ((A *m B) i j != 0) = has (fun k => (A i k != 0) && (B k j != 0)) (index_enum _).
Proof.
move=> A_ge0 B_ge0; rewrite mxE psumr_eq0 => [|k _]; last exact: mulr_ge0.
by rewrite -has_predC; apply: eq_has => k /=; rewrite mulf_eq0 negb_or.
Qed.

Lemma sum_neq0 m n (A B : 'M[F]_(m, n)) i j :
  is_nonnegative A -> is_nonnegative B -> ((A + B) i j != 0) = (A i j != 0) || (B i j != 0).
Proof. by move=> A_ge0 B_ge0; rewrite mxE paddr_eq0 ?negb_and. Qed.

Lemma components_of_sum n (A B : 'M[F]_n) : is_nonnegative A -> is_nonnegative B ->
  components (A + B) = components (components A + components B).
Proof.
move=> A_ge0 B_ge0; have both := sum_neq0 _ _ (components_ge0 A) (components_ge0 B).
apply: same_components => i j.
  rewrite sum_neq0 // => edge; apply: edge_joins; rewrite both !components_neq0.
  by case/orP: edge => /edge_joins->; rewrite ?orbT.
rewrite both !components_neq0 => /orP[]; apply: joined_sub => a b edge; apply: edge_joins.
  by rewrite sum_neq0 // edge.
by rewrite sum_neq0 // edge orbT.
Qed.

End Supports.

Section OnAGraph.
Context {g : graph}.

Lemma Delta_null p (X : 'M_(l + u, p)) : Delta *m X = 0 <-> is_level W X.
Proof. exact: laplacian_null_level W_symmetric W_nonnegative _ _. Qed.

Lemma Delta_components : Delta *m components W = 0.
Proof. exact: laplacian_components W_symmetric W_nonnegative. Qed.

Theorem remark_2_holds : remark_2.
Proof. exact: conj Delta_components (laplacian_nullity W_symmetric W_nonnegative). Qed.

(** * Components with no label *)

Definition is_stray b := [forall i, ~~ joined W (rshift l b) (lshift u i)].

Lemma stray_mask : 1%:M - signs (row_sums (UL (components W))) = diag_mx (\row_b (is_stray b)%:R).
Proof.
apply/matrixP => a b; rewrite !mxE; case: (a == b); last by rewrite !mulr0n sgr0 subr0.
under eq_bigr do rewrite 3!mxE; rewrite !mulr1n -natr_sum sgr_nat sum_nat_eq0.
under eq_forallb do rewrite /= eqb0.
by rewrite -/(is_stray a); case: (is_stray a); rewrite ?subr0 ?subrr.
Qed.

Lemma complement_null p (X : 'M_(u, p)) : (1%:M - UU S) *m X = 0 <-> Delta *m col_mx 0 X = 0.
Proof.
apply: iff_trans (psd_UU_null _ prop_7_holds); rewrite -D_times_complement -mulmxA.
by split=> [->|/(invertible_null D_UU_inv)]; rewrite ?mulmx0.
Qed.

Lemma stray_indicators (mask := diag_mx (\row_b (is_stray b)%:R)) :
  col_mx 0 (UU (components W) *m mask) = rsubmx (components W) *m mask.
Proof.
apply/matrixP => i b; rewrite /mask !mul_mx_diag.
case: (split_ordP i) => k ->; rewrite ?col_mxEu ?col_mxEd !mxE // joined_sym.
by case: (boolP (is_stray b)) => [/forallP/(_ k)/negPf->|]; rewrite ?mul0r ?mulr0.
Qed.

Lemma stray_span p (X : 'M_(u, p)) : is_level W (col_mx 0 X) ->
  exists Y, UU (components W) *m diag_mx (\row_b (is_stray b)%:R) *m Y = X.
Proof.
move=> level; exists (\matrix_(b, j) (if roots (adjacent W) (rshift l b) then X b j else 0)).
apply/matrixP => a j; rewrite -[RHS](col_mxEd (0 : 'M_(l, p))) -(sum_over_roots _ j level).
rewrite big_split_ord /= big1 => [|k _]; last by rewrite col_mxEu [X in _ * X]mxE mulr0.
rewrite add0r mul_mx_diag mxE [RHS]big_mkcond; apply: eq_bigr => b _.
rewrite col_mxEd !mxE; case: ifP => _; last exact: mulr0.
case: (boolP (is_stray b)) => [_|/forallPn [k /negPn/(level _ _ j)]]; first by rewrite mulr1.
by rewrite col_mxEd col_mxEu mxE => ->; rewrite !mulr0.
Qed.

Lemma extension_exists (x : 'cV_u) : (1%:M - UU S)^T *m x = 0 -> x^T *m UL S = 0.
Proof.
rewrite trmx_complement -mulmxA => /(psd_UU_null_UL prop_7_holds)/eqP.
by rewrite Delta_UL mulmxN oppr_eq0 trmx_mul trmx_inv D_UU_pd.1 S_UL mulmxA => /eqP.
Qed.

Theorem free_constants_holds : free_constants.
Proof.
red; rewrite stray_mask; set N := UU (components W) *m _.
have null : (1%:M - UU (@S g)) *m N = 0.
  apply/complement_null.
  by rewrite stray_indicators mulmxA mulmx_rsub Delta_components linear0 mul0mx.
have count : nullity (1%:M - UU (@S g)) = rank N.
  by apply: nullity_spanned null _ => X /complement_null/Delta_null/stray_span.
by cbv zeta; split=> [x|]; [generalize (@extension_exists x) |]; generalize D_inv; tauto.
Qed.

(** * The semi-supervised graph *)

Section LabelsReachAll.
Hypothesis Delta_pd : pd (UU Delta).
Let Delta_inv := pd_invertible Delta_pd.

Lemma W_semi_ge0 : is_nonnegative W_semi_LL.
Proof. by move=> i j; rewrite mxE addr_ge0 ?W_LL_ge0 ?(W_LUL_ge0 Delta_pd). Qed.

Lemma Delta_star_null p (X : 'M_(l, p)) : Delta_star_LL *m X = 0 <-> is_level W_semi_LL X.
Proof.
have sym : (@W_semi_LL g)^T = W_semi_LL.
  by rewrite trmx_add (W_LUL_symmetric Delta_pd) trmx_ulsub W_symmetric.
suff -> : @Delta_star_LL g = row_sums W_semi_LL - W_semi_LL.
  exact: laplacian_null_level W_semi_ge0 _ _.
rewrite /Delta_star_LL -/W_LUL Delta_LL D_LL_split -(W_LUL_degrees Delta_pd) -[LHS]addrA -opprD.
congr (_ - _); rewrite -linearD; congr diag_mx; apply/rowP => i.
by rewrite 4!mxE -big_split; apply: eq_bigr => j _; rewrite [RHS]mxE.
Qed.

Lemma null_is_harmonic p (X : 'M_(l + u, p)) :
  Delta *m X = 0 -> X = col_mx (usubmx X) (extension_UL *m usubmx X).
Proof.
move=> null; rewrite -[LHS]vsubmxK; congr col_mx; apply: (cancel_left Delta_inv).
have lower (a : 'M_(l, p)) b : dsubmx (@Delta g *m col_mx a b) = UL Delta *m a + UU Delta *m b.
  by rewrite -[X in X *m col_mx _ _]submxK mul_block_col col_mxKd.
apply: (addrI (UL Delta *m usubmx X)).
by rewrite -!lower vsubmxK null (Delta_harmonic Delta_pd) col_mxKd linear0.
Qed.

Lemma null_on_boundary p (X : 'M_(l + u, p)) : Delta *m X = 0 -> Delta_star_LL *m usubmx X = 0.
Proof.
move=> /[dup] /null_is_harmonic {1}-> /eqP.
by rewrite (Delta_harmonic Delta_pd) col_mx_eq0 => /andP[/eqP].
Qed.

Lemma null_extends p (X : 'M_(l, p)) :
  Delta_star_LL *m X = 0 -> Delta *m col_mx X (extension_UL *m X) = 0.
Proof. by rewrite (Delta_harmonic Delta_pd) => ->; rewrite col_mx0. Qed.

Lemma same_nullity : nullity Delta_star_LL = nullity Delta.
Proof.
apply/eqP; rewrite eq_le; apply/andP; split.
  apply: (nullity_le (Q := usubmx 1%:M)) => X /null_extends null.
  by exists (col_mx X (extension_UL *m X)); rewrite // mul_usub_mx mul1mx col_mxKu.
apply: (nullity_le (Q := col_mx 1%:M extension_UL)) => X null.
by exists (usubmx X); rewrite ?null_on_boundary // mul_col_mx mul1mx -null_is_harmonic.
Qed.

(** The indicators of each graph's components are level on the other's. *)
Lemma semi_components : components W_semi_LL = LL (components W).
Proof.
have /Delta_star_null forth := null_on_boundary Delta_components.
have /Delta_star_null/null_extends/Delta_null back := @components_row _ _ (@W_semi_LL g).
apply/matrixP => i j; rewrite !mxE; congr (nat_of_bool _)%:R; apply/idP/idP => path.
  have := forth i j (lshift u j) path; rewrite ![usubmx _ _ _]mxE -components_neq0 => ->.
  by rewrite components_neq0.
have := back _ _ j path; rewrite !col_mxEu -components_neq0 => ->.
by rewrite components_neq0.
Qed.

Lemma M_LL_signs : signs M_LL = signs (magnitudes (LL W) + magnitudes W_LUL).
Proof.
have same m (A : 'M[R]_m) : is_nonnegative A -> magnitudes A = A.
  by move=> ge0; apply/matrixP => i j; rewrite mxE ger0_norm.
rewrite (same _ _ W_LL_ge0) (same _ _ (W_LUL_ge0 Delta_pd)) -/W_semi_LL.
rewrite -[in RHS](mulKVmx D_LL_inv W_semi_LL) -/M_LL D_LL_degrees mul_diag_mx.
move: M_LL => M; apply/matrixP => i j.
by rewrite !mxE sgrM (gtr0_sg (degree_positive _)) mul1r.
Qed.

(** * Paths through U: the inverse of Δ_UU is positive just within each component of W_UU *)

Local Notation Green := (invmx (UU Delta)).

Lemma Green_ge0 : is_nonnegative Green.
Proof.
apply: (monotone Delta_pd Delta_UU_off_diagonal) => i j.
by rewrite (mulmxV Delta_inv) mxE ler0n.
Qed.

Lemma interior_edge a b : a != b -> UU Delta a b = - UU W a b.
Proof. by move=> /negPf differ; rewrite !mxE eq_rshift differ sub0r. Qed.

(** Where an entry is 0, no term of its equation is positive, and so each is 0. *)
Lemma Green_zero a b : Green a b = 0 -> a != b /\ forall c, UU W a c != 0 -> Green c b = 0.
Proof.
move=> zero; have /matrixP/(_ a b) := mulmxV Delta_inv; rewrite mxE [RHS]mxE => /eqP.
have terms c : true -> 0 <= - (UU Delta a c * Green c b).
  have [<-|/Delta_UU_off_diagonal le0] := eqVneq a c; first by rewrite zero mulr0 oppr0.
  by rewrite oppr_ge0 mulr_le0_ge0 ?Green_ge0.
rewrite eq_sym -subr_eq0 -sumrN paddr_eq0 ?ler0n ?sumr_ge0 // pnatr_eq0 eqb0.
case/andP=> differ /eqP/(psumr_eq0P terms) each; split=> // c edge.
have [<- //|/interior_edge entry] := eqVneq a c.
by have /eqP := each c isT; rewrite entry mulNr opprK mulf_eq0 (negPf edge) => /eqP.
Qed.

Lemma Green_within_components : hadamard (components (UU W)) Green = Green.
Proof.
apply: (cancel_left Delta_inv); apply/matrixP => a b.
transitivity (components (UU W) a b * (UU Delta *m Green) a b); last first.
  by rewrite (mulmxV Delta_inv) !mxE; case: eqP => [->|]; rewrite ?connect0 ?mul1r ?mulr0.
rewrite mxE [X in _ = _ * X]mxE mulr_sumr; apply: eq_bigr => c _.
rewrite [hadamard _ _ _ _]mxE mulrCA; have [<- //|/interior_edge->] := eqVneq a c.
have [->|/edge_joins/(components_row b)-> //] := eqVneq (UU W a c) 0.
by rewrite oppr0 !mul0r !mulr0.
Qed.

Lemma Green_neq0 a b : (Green a b != 0) = (components (UU W) a b != 0).
Proof.
apply/idP/idP; first by rewrite -Green_within_components mxE mulf_eq0 => /norP[].
rewrite components_neq0 => /(@along_paths _ _ _ _ (fun c => Green c b == 0))->.
  by apply/eqP => /Green_zero []; rewrite eqxx.
move=> c d edge; apply/eqP/eqP => /Green_zero [_]; apply=> //.
by rewrite (symmetric_entry c d (trmx_UU W_symmetric)).
Qed.

Lemma offset_signs : signs W_LUL = signs (LU W *m components (UU W) *m UL W).
Proof.
have first := nonnegative_mul W_LU_ge0 Green_ge0.
have second := nonnegative_mul (@W_LU_ge0 g) (components_ge0 (UU W)).
rewrite W_LUL_by_weights mulmxA.
apply: same_signs (nonnegative_mul first W_UL_ge0) (nonnegative_mul second W_UL_ge0) _ => i j.
rewrite (product_neq0 i j first W_UL_ge0) (product_neq0 i j second W_UL_ge0); apply: eq_has => b.
rewrite (product_neq0 i b W_LU_ge0 Green_ge0) (product_neq0 i b W_LU_ge0 (components_ge0 _)).
by congr (_ && _); apply: eq_has => a; rewrite Green_neq0.
Qed.

End LabelsReachAll.

Lemma other_W_LL (K : 'M_l) (X := col_mx (row_mx K (LU W)) (dsubmx W)) :
  [/\ LU (row_sums X - X) = LU Delta, UL (row_sums X - X) = UL Delta
    & UU (row_sums X - X) = UU Delta].
Proof.
have lower i j : X (rshift l i) j = W (rshift l i) j by rewrite col_mxEd mxE.
have corner i j : X (lshift u i) (rshift l j) = W (lshift u i) (rshift l j).
  by rewrite col_mxEu row_mxEr !mxE.
move: X lower corner => X lower corner.
split; apply/matrixP => i j; rewrite !mxE ?lower ?corner ?eq_lrshift ?eq_rlshift //.
by rewrite (eq_bigr _ (fun k _ => lower i k)).
Qed.

Theorem offset_paths_holds : offset_paths.
Proof.
rewrite /offset_paths tr_col_mx !trmxK; have [-> -> ->] := other_W_LL 1%:M.
by move=> Delta_pd; rewrite (pd_invertible Delta_pd) offset_signs.
Qed.

Theorem joined_partition_holds : joined_partition.
Proof.
move=> Delta_pd; split; first exact: pd_invertible.
exact: components_of_sum W_LL_ge0 (W_LUL_ge0 Delta_pd).
Qed.

Theorem null_space_dimension_holds : null_space_dimension.
Proof. by move=> Delta_pd; split; [apply: pd_invertible | apply: same_nullity]. Qed.

Theorem remark_3_holds : remark_3.
Proof.
move=> Delta_pd; generalize (pd_invertible Delta_pd), (semi_components Delta_pd), D_LL_inv.
by generalize labels_reach_all, (@null_on_boundary Delta_pd 1), (M_LL_signs Delta_pd); tauto.
Qed.

End OnAGraph.
