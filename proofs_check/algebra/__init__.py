"""Proofs for all sizes.

Trusted: `letters`, `graph`, `sequents`, `steps` and `checker`; docs/trust.md lists what they
assume. `library` says what a proof may cite. All other modules only propose steps to the checker.
"""
