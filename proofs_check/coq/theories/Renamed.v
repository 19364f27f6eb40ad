(** Lemmas that MathComp has renamed since 1.15, under their names in 2.3, for either version. *)

From mathcomp Require Import all_ssreflect ssralg ssrnum.
Set Implicit Arguments.
Unset Strict Implicit.
Import Num.Theory.

Definition ger_pMl := ltac:(first [exact @ger_pMl | exact @ger_pmull]).
Definition gtr_pMl := ltac:(first [exact @gtr_pMl | exact @gtr_pmull]).
Definition lerD := ltac:(first [exact @lerD | exact @ler_add]).
Definition lerD2r := ltac:(first [exact @lerD2r | exact @ler_add2r]).
Definition lerDl := ltac:(first [exact @lerDl | exact @ler_addl]).
Definition lerN2 := ltac:(first [exact @lerN2 | exact @ler_opp2]).
Definition lerNl := ltac:(first [exact @lerNl | exact @ler_oppl]).
Definition ler_normD := ltac:(first [exact @ler_normD | exact @ler_norm_add]).
Definition ler_pdivlMl := ltac:(first [exact @ler_pdivlMl | exact @ler_pdivl_mull]).
Definition ler_pdivrMl := ltac:(first [exact @ler_pdivrMl | exact @ler_pdivr_mull]).
Definition ler_peMl := ltac:(first [exact @ler_peMl | exact @ler_pemull]).
Definition ler_pMl := ltac:(first [exact @ler_pMl | exact @ler_pmull]).
Definition ler_wnM2l := ltac:(first [exact @ler_wnM2l | exact @ler_wnmul2l]).
Definition ler_wpM2l := ltac:(first [exact @ler_wpM2l | exact @ler_wpmul2l]).
Definition ltrDl := ltac:(first [exact @ltrDl | exact @ltr_addl]).
Definition ltr_pdivrMl := ltac:(first [exact @ltr_pdivrMl | exact @ltr_pdivr_mull]).
Definition ltr_wpDl := ltac:(first [exact @ltr_wpDl | exact @ltr_paddl]).
Definition ltr_wpDr := ltac:(first [exact @ltr_wpDr | exact @ltr_paddr]).
