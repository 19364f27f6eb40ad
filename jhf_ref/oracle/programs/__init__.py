"""Talking to a program: the messages, its process, and our own side of the protocol."""
