"""Proofs for all sizes.

Trusted: `letters`, `graph`, `sequents`, `steps` and `checker`; docs/trust.md lists what they
assume. Untrusted: `search`, `prover` and `scripts`, which only propose steps to the checker.
"""
