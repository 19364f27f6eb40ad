(** Statements that are no claims of the paper: most underlie the bounds of `jhf.verify`.
    They are written by hand, so this file is trusted: read it.

    A NAME that has hypotheses comes with NAME_applies, which says that they can be met. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum zmodp matrix.
From JHF Require Import Vocabulary Paper.
Local Open Scope ring_scope.

Section OnAGraph.
Context {g : graph}.
Implicit Types (gamma mu : R) (Z K : 'M[R]_u) (b e r v : 'cV[R]_u).

(** * Display (31): each entry of f is within ‖(ΔS)_UL Y_L‖₂ / γ of its limit *)

Definition is_regularized gamma := [/\ psd W, 0 < gamma & G = gamma%:M].
Definition limit_rate := forall gamma, is_regularized gamma -> forall i,
  (f i 0 - f_infinity i 0) ^+ 2 <= (\sum_j (UL DeltaS *m Y_L) j 0 ^+ 2) / gamma ^+ 2.
Definition limit_rate_applies := exists gamma, is_regularized gamma.

(** * The inequalities behind the bound of `jhf.verify`

    Z and K are any matrices; u, their order, is arbitrary. *)

Definition is_z_matrix Z := forall i j, i != j -> Z i j <= 0.
Definition is_positive v := forall i, 0 < v i 0.

Definition interior_is_z_matrix := (UU Delta)^T = UU Delta /\ is_z_matrix (UU Delta).

(** A supersolution v bounds the solution e of Ze = r, entry by entry. Z need not be symmetric. *)
Definition is_supersolution Z v e r :=
  [/\ is_z_matrix Z, is_positive v, is_positive (Z *m v),
      forall i, `|r i 0| <= (Z *m v) i 0 & Z *m e = r].
Definition comparison_principle := forall Z v e r,
  is_supersolution Z v e r -> invertible Z /\ forall i, `|e i 0| <= v i 0.
Definition comparison_principle_applies := exists Z v e r, is_supersolution Z v e r.

(** Any positive v gives a diagonal matrix below Z. *)
Definition diagonal_minorant := forall Z v, Z^T = Z -> is_z_matrix Z -> is_positive v ->
  forall x : 'cV_u, \sum_i x i 0 ^+ 2 * ((Z *m v) i 0 / v i 0) <= form Z x x.
Definition diagonal_minorant_applies := exists Z v, [/\ Z^T = Z, is_z_matrix Z & is_positive v].

(** If W ⪰ μD, then μΔ ⪯ ΔS ⪯ Δ, and H ⪰ μΔ_UU + G. The sign of μ is free. *)
Definition sandwich := forall mu, psd (W - mu *: D) ->
  [/\ psd (DeltaS - mu *: Delta), psd (Delta - DeltaS) & psd (H - (mu *: UU Delta + G))].
Definition sandwich_applies := exists mu, 0 <= mu /\ psd (W - mu *: D).

(** Diagonal dominance gives such a μ. *)
Definition is_dominant_by mu := forall i, mu * D i i <= W i i - \sum_(j | j != i) W i j.
Definition dominance := forall mu, is_dominant_by mu -> psd (W - mu *: D).
Definition dominance_applies := exists mu, is_dominant_by mu.

(** ΔS ⪰ −2D on every graph. *)
Definition unconditional_bound := psd (DeltaS + D *+ 2).

(** If K ⪰ diag(b) and Ke = r, the residual r bounds the energy of the error e. *)
Definition is_diagonally_bounded K b e r := [/\ psd (K - diag_mx b^T), is_positive b & K *m e = r].
Definition energy_bound := forall K b e r, is_diagonally_bounded K b e r ->
  \sum_i b i 0 * e i 0 ^+ 2 <= form K e e <= \sum_i r i 0 ^+ 2 / b i 0.
Definition energy_bound_applies := exists K b e r, is_diagonally_bounded K b e r.

(** S does not expand the max-norm. *)
Definition smoothing_contracts :=
  forall (x : 'cV[R]_(l + u)) i, exists j, `|(S *m x) i 0| <= `|x j 0|.

End OnAGraph.
