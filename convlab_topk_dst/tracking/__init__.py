"""Dialogues in, states out."""
