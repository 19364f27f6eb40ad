(** The checker as an OCaml program, with Zarith's integers; and the audit of its theorem. *)

From Coq Require Import Extraction ExtrOcamlBasic ExtrOcamlZBigInt.
From JHF Require Meaning Checker Soundness.

Extraction "verified.ml" Checker.accepts.

Theorem checker_is_sound : forall F c w, Checker.accepts c w = true -> Meaning.is_true_claim F c.
Proof. exact Soundness.accepts_sound. Qed.
Print Assumptions checker_is_sound.
