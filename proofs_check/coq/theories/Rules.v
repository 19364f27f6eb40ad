(** The rules and axioms that the Python checker has for numbers, entries, traces, radii and sets
    of vertices, each under the name that docs/trust.md gives it; and the lemmas that it may cite.

    selection f     the columns f 0, f 1, ... of the identity
    is_diagonal A   each entry off the diagonal is 0 *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix ring.
From JHF Require Import Renamed MatrixRing Vocabulary Forms Paper Statements Further.
From JHF Require Import Laplacian Averages Offsets Bounds.
Set Implicit Arguments.
Unset Strict Implicit.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope ring_scope.

Section Rules.
Variable F : realFieldType.

Definition is_diagonal n (A : 'M[F]_n) := forall i j, i != j -> A i j = 0.
Definition selection n k (f : 'I_k -> 'I_n) : 'M[F]_(n, k) := \matrix_(i, a) (i == f a)%:R.

(** * Numbers *)

Lemma rule_scaling n (x : F) (P : 'M_n) : 0 <= x -> psd P -> psd (x *: P).
Proof.
move=> x_ge0 [sym ge0]; split=> [|v]; first by rewrite linearZ /= sym.
by rewrite form_scale mulr_ge0.
Qed.

(** A fact about xI is one about x, if I has a row. *)
Lemma rule_numbers n (x : F) :
  [/\ psd (x%:M : 'M_n.+1) <-> 0 <= x, is_nonnegative (x%:M : 'M_n.+1) <-> 0 <= x,
      invertible (x%:M : 'M_n.+1) <-> x != 0 & x%:M = 0 :> 'M_n.+1 <-> x = 0].
Proof.
split.
- split=> [[_ /(_ (delta_mx 0 0))]|ge0].
    by rewrite /form trmx_delta -rowE -colE !mxE.
  by rewrite -diag_const_mx; apply: psd_diag => i; rewrite mxE.
- by split=> [/(_ 0 0)|ge0 i j]; rewrite mxE // mulrn_wge0.
- by rewrite unitmxE det_scalar unitfE expf_eq0.
- by split=> [/matrixP/(_ 0 0)|->]; rewrite ?mxE // raddf0.
Qed.

(** * Entries *)

Lemma rule_products m n p (x : F) (A : 'M_(m, n)) (B : 'M_(n, p)) C :
  0 <= x -> is_nonnegative A -> is_nonnegative B -> is_nonnegative C ->
  is_nonnegative (x *: (A *m B) + C) /\ is_nonnegative A^T.
Proof.
move=> x_ge0 A_ge0 B_ge0 C_ge0; split=> i j; last by rewrite mxE.
by rewrite entry_add addr_ge0 // mxE mulr_ge0 //; apply: nonnegative_mul.
Qed.

Lemma rule_monotone n (Z N : 'M[F]_n) :
  pd Z -> is_nonnegative N -> is_diagonal (Z + N) -> is_nonnegative (invmx Z).
Proof.
move=> Z_pd N_ge0 diagonal; apply: (monotone Z_pd) => i j.
  by move=> /diagonal/eqP; rewrite mxE addr_eq0 => /eqP->; rewrite oppr_le0.
by rewrite (mulmxV (pd_invertible Z_pd)) mxE ler0n.
Qed.

Lemma rule_degrees m n (N : 'M[F]_(m, n)) : is_nonnegative N ->
  [/\ is_nonnegative (row_sums N), psd (row_sums N)
    & row_sums N *m (const_mx 1 : 'cV_m) = N *m const_mx 1].
Proof.
move=> ge0; split; last exact: row_sums_ones.
  by move=> i j; rewrite !mxE mulrn_wge0 // sumr_ge0.
by apply: psd_diag => i; rewrite mxE sumr_ge0.
Qed.

Lemma rule_laplacian n (N : 'M[F]_n) : N^T = N -> is_nonnegative N ->
  psd (row_sums N - N) /\ psd (row_sums N + N).
Proof. by move=> sym ge0; split; [apply: laplacian_psd | apply: signless_laplacian_psd]. Qed.

(** * Diagonal matrices, which the checker knows by their letters *)

Lemma diagonal_mul n (A B : 'M[F]_n) : is_diagonal A -> is_diagonal B -> is_diagonal (A *m B).
Proof.
move=> A_diag B_diag i j differ; rewrite mxE big1 // => k _.
by have [<-|/A_diag->] := eqVneq i k; rewrite ?mul0r // B_diag ?mulr0.
Qed.

Lemma diagonal_row_sums n (A : 'M[F]_n) : is_diagonal A -> row_sums A = A.
Proof.
move=> diagonal; apply/matrixP => i j; rewrite !mxE.
have [<-|/diagonal-> //] := eqVneq i j.
by rewrite (bigD1 i) //= big1 ?addr0 // => k; rewrite eq_sym; apply: diagonal.
Qed.

Lemma diagonal_inverse n (A : 'M[F]_n) : is_diagonal A -> is_diagonal (invmx A).
Proof.
move=> diagonal; have [inv|singular] := boolP (invertible A); last by rewrite invmx_out.
have entry i j : A i i * invmx A i j = (i == j)%:R.
  have /matrixP/(_ i j) := mulmxV inv; rewrite !mxE (bigD1 i) //= big1 ?addr0 // => k.
  by rewrite eq_sym => /diagonal->; rewrite mul0r.
move=> i j /negPf differ; have /eqP := entry i j; rewrite differ mulf_eq0 => /orP[] /eqP // zero.
by have /eqP := entry i i; rewrite zero mul0r eqxx eq_sym oner_eq0.
Qed.

(** * Sets of vertices *)

Lemma selected n k p (f : 'I_k -> 'I_n) (A : 'M_(n, p)) a j :
  ((selection f)^T *m A) a j = A (f a) j.
Proof.
rewrite mxE (bigD1 (f a)) //= big1 => [|i /negPf differ]; rewrite !mxE ?differ ?mul0r //.
by rewrite eqxx mul1r addr0.
Qed.

Lemma selected_twice n k m (f : 'I_k -> 'I_n) (h : 'I_m -> 'I_n) (A : 'M_n) a b :
  ((selection f)^T *m A *m selection h) a b = A (f a) (h b).
Proof. by rewrite -mulmxA selected -[A *m _]trmxK trmx_mul mxE selected mxE. Qed.

Lemma diagonal_selected n k (f : 'I_k -> 'I_n) A B : injective f ->
  (is_diagonal A -> is_diagonal ((selection f)^T *m A *m selection f)) /\
  (is_diagonal B -> is_diagonal (selection f *m B *m (selection f)^T)).
Proof.
move=> inj; split=> diagonal i j differ; first by rewrite selected_twice diagonal ?inj_eq.
rewrite mxE big1 // => b _; rewrite mxE mulr_suml big1 // => a _; rewrite !mxE.
have [same|/diagonal->] := eqVneq a b; last by rewrite mulr0 mul0r.
have [at_a|_] := eqVneq i (f a); last by rewrite !mul0r.
by rewrite -same -at_a eq_sym (negPf differ) mulr0.
Qed.

Lemma axiom_subset n k (f : 'I_k -> 'I_n) : injective f ->
  [/\ is_nonnegative (selection f), (selection f)^T *m selection f = 1%:M
    & (selection f)^T *m (const_mx 1 : 'cV_n) = const_mx 1].
Proof.
move=> inj; split; first by move=> i a; rewrite mxE ler0n.
  by apply/matrixP => a b; rewrite selected !mxE inj_eq.
by apply/matrixP => a b; rewrite selected !mxE.
Qed.

(** The sets f and h are disjoint, and together they are all n vertices. *)
Lemma axiom_rest n k m (f : 'I_k -> 'I_n) (h : 'I_m -> 'I_n) :
  injective f -> injective h -> (forall a b, f a != h b) -> (k + m = n)%N ->
  (forall A, is_diagonal A -> (selection f)^T *m A *m selection h = 0) /\
  selection f *m (selection f)^T + selection h *m (selection h)^T = 1%:M.
Proof.
move=> /axiom_subset[_ ff _] /axiom_subset[_ hh _] apart total; split=> [A diagonal|].
  by apply/matrixP => a b; rewrite selected_twice diagonal ?mxE.
have fh : (selection f)^T *m selection h = 0.
  by apply/matrixP => a b; rewrite selected !mxE (negPf (apart a b)).
have hf : (selection h)^T *m selection f = 0 by rewrite -[LHS]trmxK trmx_mul trmxK fh trmx0.
move: (selection f) (selection h) ff hh fh hf; rewrite -total => P Q PP QQ PQ QP.
by rewrite -mul_row_col; apply: mulmx1C; rewrite mul_col_row PP QQ PQ QP -scalar_mx_block.
Qed.

(** * Traces *)

Lemma form_at n (A : 'M[F]_n) i j : form A (delta_mx i 0) (delta_mx j 0) = A i j.
Proof. by rewrite /form trmx_delta -rowE -colE !mxE. Qed.

Lemma psd_zero_column n (A : 'M[F]_n) i j : psd A -> A j j = 0 -> A i j = 0.
Proof.
by move=> A_psd; rewrite -form_at => /(psd_form_eq0 A_psd)/colP/(_ i); rewrite -colE !mxE.
Qed.

(** One step of Cholesky's factorization. *)
Lemma psd_deflated n (A : 'M[F]_n) k : psd A -> A k k != 0 ->
  psd (A - (A k k)^-1 *: (col k A *m (col k A)^T)).
Proof.
move=> A_psd pivot; pose e : 'cV[F]_n := delta_mx k 0; pose c := (A k k)^-1.
have unit : c *: (e^T *m A *m e) = 1%:M.
  by rewrite [_ *m e]mx11_scalar -/(form A e e) form_at scale_scalar_mx mulVf.
have := psd_congruence (1%:M - (c *: e) *m e^T *m A) A_psd; congr psd.
have -> : (A k k)^-1 *: (col k A *m (col k A)^T) = A *m (c *: e) *m e^T *m A.
  by rewrite colE trmx_mul A_psd.1 -scalemxAr -!scalemxAl !mulmxA.
have swap : e *m (c *: e)^T = (c *: e) *m e^T by rewrite linearZ /= -scalemxAr scalemxAl.
rewrite scalemxAr in unit; rewrite !transposes A_psd.1 swap.
move: (c *: e) e^T unit => x y unit.
by apply: (subtract (A *m x) unit (y *m A)); mxring.
Qed.

(** By induction on the diagonal entries of A that may be nonzero. *)
Lemma trace_psd n (A B : 'M[F]_n) : psd A -> psd B -> 0 <= \tr (A *m B).
Proof.
move=> + B_psd; have : forall i, i \notin enum 'I_n -> A i i = 0 by move=> i; rewrite mem_enum.
elim: (enum _) A => [|k rest induction] A zeros A_psd.
  suff -> : A = 0 by rewrite mul0mx mxtrace0.
  by apply/matrixP => i j; rewrite mxE psd_zero_column ?zeros.
have others i : i != k -> i \notin rest -> A i i = 0.
  by move=> /negPf differ outside; rewrite zeros // inE differ.
have [zero|pivot] := eqVneq (A k k) 0.
  by apply: induction A_psd => i; have [-> //|/others] := eqVneq i k.
rewrite -[A](subrK ((A k k)^-1 *: (col k A *m (col k A)^T))) mulmxDl mxtraceD addr_ge0 //.
  apply: induction (psd_deflated A_psd pivot) => i outside; rewrite !mxE big_ord1 !mxE.
  have [->|/others/(_ outside) zero] := eqVneq i k; first by rewrite mulKf ?subrr.
  by rewrite (symmetric_entry k i A_psd.1) (psd_zero_column k A_psd zero) !mulr0 subr0.
rewrite -scalemxAl mxtraceZ mulr_ge0 //; first by rewrite invr_ge0 -form_at A_psd.2.
by rewrite -mulmxA mxtrace_mulC /mxtrace big_ord1; apply: B_psd.2.
Qed.

Lemma rule_trace m n (A : 'M[F]_(m, n)) B :
  [/\ \tr (A *m B) = \tr (B *m A), \tr (A *m B) = \tr (A *m B)^T & A = 0 -> \tr (A *m B) = 0].
Proof. by split=> [||->]; rewrite ?mxtrace_tr ?mul0mx ?mxtrace0 // mxtrace_mulC. Qed.

Lemma trace_nonnegative m n (A : 'M[F]_(m, n)) B :
  is_nonnegative A -> is_nonnegative B -> 0 <= \tr (A *m B).
Proof. by move=> A_ge0 B_ge0; apply: sumr_ge0 => i _; apply: nonnegative_mul. Qed.

(** * Spectra *)

Lemma rule_contraction n (A B X : 'M[F]_n) :
  pd (B - A) -> pd (B + A) -> B *m X = A -> radius_below_one X.
Proof.
move=> lower upper BX a b eigen; pose C := B - A + (B + A).
have C_pd : pd C := pd_add (pd_psd lower) upper.
have CX : C *m X = B + A - (B - A) by rewrite /C -BX; mxring.
have sym : (B + A - (B - A))^T = B + A - (B - A) by rewrite trmx_add trmx_opp lower.1 upper.1.
rewrite (eigenvalue_real sym C_pd CX eigen) expr0n addr0.
have [x nonzero] := eigenvalue_rayleigh sym C_pd CX eigen.
rewrite /C (form_add (B + A)) form_opp (form_add (B - A)).
move: (form (B - A) x x) (form (B + A) x x) (lower.2 _ nonzero) (upper.2 _ nonzero).
move=> p q p_gt0 q_gt0 ratio; have total : 0 < (p + q) ^+ 2 by rewrite exprn_gt0 ?addr_gt0.
rewrite -(gtr_pMl _ total) -exprMn -ratio -subr_gt0.
have -> : (p + q) ^+ 2 - (q - p) ^+ 2 = 4%:R * (p * q) by ring.
by rewrite !mulr_gt0 ?ltr0n.
Qed.

End Rules.

Section OnAGraph.
Context {g : graph}.

Lemma axiom_signs : is_nonnegative W /\ is_nonnegative ones.
Proof. by split=> [|i j]; [apply: W_nonnegative | rewrite mxE ler01]. Qed.

Theorem loop_margin_holds : loop_margin.
Proof. by move=> mu /DeltaS_above; split; first exact: D_inv. Qed.

End OnAGraph.

(** The audit finds any assumption that one of these rests on. *)
Definition every_rule :=
  (@rule_scaling, @rule_numbers, @rule_products, @rule_monotone, @rule_degrees, @rule_laplacian,
   @diagonal_mul, @diagonal_row_sums, @diagonal_inverse, @diagonal_selected,
   @axiom_subset, @axiom_rest, @trace_psd, @trace_nonnegative, @rule_trace, @rule_contraction,
   @axiom_signs).
