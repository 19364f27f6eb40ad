(** Section 3: the Laplacian, the smoother and their blocks; results 7 to 11 and 13. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import MatrixRing Vocabulary Forms Paper Statements.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

(** * Any nonnegative weights *)

Section EdgeSums.
Variables (F : realFieldType) (n : nat) (N : 'M[F]_n).
Hypotheses (N_sym : N^T = N) (N_ge0 : is_nonnegative N).

Lemma edge_sum s x : s ^+ 2 = 1 ->
  form (row_sums N + s *: N) x x *+ 2 = \sum_i \sum_j N i j * (x i 0 + s * x j 0) ^+ 2.
Proof.
move=> sign.
have -> : form (row_sums N + s *: N) x x = \sum_i \sum_j N i j * (x i 0 ^+ 2 + s * x i 0 * x j 0).
  rewrite form_add form_diag form_entries -big_split; apply: eq_bigr => i _ /=.
  rewrite mxE mulr_suml -big_split; apply: eq_bigr => j _ /=.
  by rewrite mxE; move: (N i j) (x i 0) (x j 0) => *; ring.
rewrite sum_symmetrized; apply: eq_bigr => i _; apply: eq_bigr => j _.
rewrite (symmetric_entry i j N_sym) sqrrD exprMn sign.
by move: (N i j) (x i 0) (x j 0) => *; ring.
Qed.

Lemma edge_sum_psd s : s ^+ 2 = 1 -> psd (row_sums N + s *: N).
Proof.
move=> sign; split=> [|x]; first by rewrite trmx_add tr_diag_mx linearZ /= N_sym.
rewrite -(pmulrn_lge0 _ (isT : 0 < 2)%N) edge_sum //.
by do 2![apply: sumr_ge0 => ? _]; rewrite mulr_ge0 ?sqr_ge0.
Qed.

Lemma laplacian_psd : psd (row_sums N - N).
Proof. by rewrite -scaleN1r; apply: edge_sum_psd; rewrite sqrrN expr1n. Qed.

Lemma signless_laplacian_psd : psd (row_sums N + N).
Proof. by rewrite -[X in _ + X]scale1r; apply: edge_sum_psd; rewrite expr1n. Qed.

Lemma laplacian_form_eq0 x :
  form (row_sums N - N) x x = 0 <-> forall i j, N i j != 0 -> x i 0 = x j 0.
Proof.
have /(edge_sum x) : (-1 : F) ^+ 2 = 1 by rewrite sqrrN expr1n.
rewrite scaleN1r pair_big /= => edges; split=> [zero i j edge|constant].
  move: edges; rewrite zero mul0rn => /esym/psumr_eq0P terms.
  have /eqP := terms (fun p _ => mulr_ge0 (N_ge0 _ _) (sqr_ge0 _)) (i, j) isT.
  by rewrite mulf_eq0 (negPf edge) sqrf_eq0 mulN1r subr_eq0 => /eqP.
move: edges; rewrite big1 => [/eqP|[i j] _ /=]; first by rewrite mulrn_eq0 => /eqP.
have [->|/constant->] := eqVneq (N i j) 0; first exact: mul0r.
by rewrite mulN1r subrr expr0n mulr0.
Qed.

End EdgeSums.

Section OnAGraph.
Context {g : graph}.

(** * Degrees *)

Lemma D_pd : pd D.
Proof. by apply: pd_diag => i; rewrite mxE degree_positive. Qed.

Lemma D_split : D = block_mx (D_tilde_LL + D_tilde_LU) 0 0 (D_tilde_UL + D_tilde_UU).
Proof.
rewrite /D_tilde_LL /D_tilde_LU /D_tilde_UL /D_tilde_UU /row_sums -!linearD -diag_mx_row.
congr diag_mx; apply/rowP => i; rewrite !mxE big_split_ord /=.
by case: split_ordP => k ->; rewrite !mxE; congr (_ + _); apply: eq_bigr => j _; rewrite !mxE.
Qed.

Lemma D_blocks : D = block_mx (LL D) 0 0 (UU D).
Proof. by rewrite D_split block_mxKul block_mxKdr. Qed.

Lemma D_LL_degrees : LL D = diag_mx (\row_i \sum_j W (lshift u i) j).
Proof. by apply/matrixP => i j; rewrite !mxE eq_lshift. Qed.

Lemma D_UU_degrees : UU D = diag_mx (\row_i \sum_j W (rshift l i) j).
Proof. by apply/matrixP => i j; rewrite !mxE eq_rshift. Qed.

Lemma D_LL_pd : pd (LL D).
Proof. by rewrite D_LL_degrees; apply: pd_diag => i; rewrite mxE degree_positive. Qed.

Lemma D_UU_pd : pd (UU D).
Proof. by apply/(pd_UU_iff (pd_psd D_pd)) => x _; apply: pd_form_eq0 D_pd. Qed.

Definition D_inv := pd_invertible D_pd.
Definition D_LL_inv := pd_invertible D_LL_pd.
Definition D_UU_inv := pd_invertible D_UU_pd.

(** * The blocks of S, Δ and ΔS *)

Lemma S_blocks : S = block_mx (invmx (LL D) *m LL W) (invmx (LL D) *m LU W)
                              (invmx (UU D) *m UL W) (invmx (UU D) *m UU W).
Proof.
rewrite /S {1}D_blocks invmx_block_diag -?D_blocks ?D_inv // -[X in _ *m X = _]submxK.
by rewrite mulmx_block !mul0mx !addr0 !add0r.
Qed.

Lemma S_LL : LL S = invmx (LL D) *m LL W. Proof. by rewrite S_blocks block_mxKul. Qed.
Lemma S_LU : LU S = invmx (LL D) *m LU W. Proof. by rewrite S_blocks block_mxKur. Qed.
Lemma S_UL : UL S = invmx (UU D) *m UL W. Proof. by rewrite S_blocks block_mxKdl. Qed.
Lemma S_UU : UU S = invmx (UU D) *m UU W. Proof. by rewrite S_blocks block_mxKdr. Qed.

Lemma Delta_blocks : Delta = block_mx (LL D - LL W) (- LU W) (- UL W) (UU D - UU W).
Proof.
by rewrite /Delta {1}D_blocks -[X in _ - X = _]submxK opp_block_mx add_block_mx !add0r.
Qed.

Lemma Delta_LL : LL Delta = LL D - LL W. Proof. by rewrite Delta_blocks block_mxKul. Qed.
Lemma Delta_LU : LU Delta = - LU W. Proof. by rewrite Delta_blocks block_mxKur. Qed.
Lemma Delta_UL : UL Delta = - UL W. Proof. by rewrite Delta_blocks block_mxKdl. Qed.
Lemma Delta_UU : UU Delta = UU D - UU W. Proof. by rewrite Delta_blocks block_mxKdr. Qed.

Lemma DeltaS_UU : UU DeltaS = UU Delta *m UU S - UL W *m invmx (LL D) *m LU W.
Proof. by rewrite Delta_UU S_UU /DeltaS Delta_blocks S_blocks mulmx_block block_mxKdr; mxring. Qed.

Lemma DeltaS_UL : UL DeltaS = UU Delta *m UL S - UL W *m LL S.
Proof.
by rewrite Delta_UU S_UL S_LL /DeltaS Delta_blocks S_blocks mulmx_block block_mxKdl; mxring.
Qed.

Lemma W_plus_Delta : W + Delta = D. Proof. by rewrite addrC subrK. Qed.
Lemma W_plus_Delta_UU : UU W + UU Delta = UU D. Proof. by rewrite Delta_UU addrC subrK. Qed.
Lemma D_times_S : D *m S = W. Proof. exact: (mulKVmx D_inv). Qed.
Lemma D_times_S_UU : UU D *m UU S = UU W. Proof. by rewrite S_UU (mulKVmx D_UU_inv). Qed.

Lemma D_times_complement : UU D *m (1%:M - UU S) = UU Delta.
Proof. by rewrite mulmxBr D_times_S_UU mulmx1 Delta_UU. Qed.

Lemma trmx_complement : (1%:M - UU S)^T = UU Delta *m invmx (UU D).
Proof.
rewrite S_UU !transposes trmx_inv D_UU_pd.1 (trmx_UU W_symmetric).
by rewrite Delta_UU mulmxBl (mulmxV D_UU_inv).
Qed.

Lemma S_UU_inv : invertible (UU W) -> invertible (UU S).
Proof. by rewrite -D_times_S_UU unitmx_mul => /andP[]. Qed.

Lemma complement_inv : invertible (UU Delta) -> invertible (1%:M - UU S).
Proof. by rewrite -D_times_complement unitmx_mul => /andP[]. Qed.

Lemma Delta_solves p (B : 'M_(u, p)) : invertible (UU Delta) ->
  UU Delta *m (invmx (1%:M - UU S) *m (invmx (UU D) *m B)) = B.
Proof.
move=> /complement_inv inv.
by rewrite -D_times_complement -mulmxA (mulKVmx inv) (mulKVmx D_UU_inv).
Qed.

(** * What holds for every W *)

Theorem prop_7_holds : prop_7.
Proof. exact: laplacian_psd W_symmetric W_nonnegative. Qed.

Definition Delta_UU_psd : psd (UU Delta) := psd_UU prop_7_holds.

Lemma Delta_UU_split : UU Delta = (D_tilde_UU - UU W) + D_tilde_UL.
Proof. by rewrite Delta_UU D_split block_mxKdr; mxring. Qed.

Lemma inner_laplacian_psd : psd (D_tilde_UU - UU W).
Proof. by apply: laplacian_psd (trmx_UU W_symmetric) _ => i j; rewrite !mxE W_nonnegative. Qed.

Lemma condition_8 : pd (UU Delta) <-> positive_on_null_space D_tilde_UL (D_tilde_UU - UU W).
Proof.
rewrite Delta_UU_split; apply: pd_add_iff inner_laplacian_psd _.
by apply: psd_diag => i; rewrite mxE sumr_ge0 // => j _; rewrite !mxE W_nonnegative.
Qed.

Lemma product_inv :
  invertible (UU Delta *m UU S) <-> invertible (UU W) /\ invertible (UU Delta).
Proof. by rewrite S_UU !unitmx_mul unitmx_inv D_UU_inv andbC; split=> /andP. Qed.

(** * What needs W ⪰ 0: each smoother is the pencil of a split of D *)

Section SemidefiniteWeights.
Hypothesis W_psd : psd W.
Let W_UU_psd := psd_UU W_psd.

Lemma radius_S_UU : radius_below_one (UU S) <-> invertible (UU Delta).
Proof. exact: pencil_radius W_UU_psd Delta_UU_psd W_plus_Delta_UU D_UU_inv D_times_S_UU. Qed.

Lemma radius_complement : radius_below_one (1%:M - UU S) <-> invertible (UU W).
Proof.
apply: pencil_radius Delta_UU_psd W_UU_psd _ D_UU_inv D_times_complement.
by rewrite addrC W_plus_Delta_UU.
Qed.

Lemma DeltaS_psd : psd DeltaS.
Proof. exact: pencil_psd W_psd prop_7_holds W_plus_Delta D_times_S. Qed.

Lemma product_psd : psd (UU Delta *m UU S).
Proof. exact: pencil_psd W_UU_psd Delta_UU_psd W_plus_Delta_UU D_times_S_UU. Qed.

End SemidefiniteWeights.

Theorem prop_8_holds : prop_8.
Proof.
move=> W_psd; split; first exact: D_inv.
exact: pencil_spectrum W_psd prop_7_holds W_plus_Delta D_inv D_times_S.
Qed.

Theorem lemma_9_holds : lemma_9.
Proof.
move=> /psd_UU W_UU_psd; split; first exact: D_inv.
exact: pencil_spectrum W_UU_psd Delta_UU_psd W_plus_Delta_UU D_UU_inv D_times_S_UU.
Qed.

Theorem prop_10_holds : prop_10.
Proof.
move=> /radius_S_UU.
by generalize (pd_iff_invertible Delta_UU_psd), condition_8, D_inv; tauto.
Qed.

Theorem prop_11_holds : prop_11.
Proof. by move=> /DeltaS_psd; split; first exact: D_inv. Qed.

Theorem lemma_13_holds : lemma_13.
Proof.
move=> W_psd; have Z_psd := product_psd W_psd.
split; first exact: D_inv.
split; first by rewrite D_times_complement.
generalize (pd_iff_invertible Z_psd), product_inv, (radius_S_UU W_psd), (radius_complement W_psd).
by tauto.
Qed.

End OnAGraph.
