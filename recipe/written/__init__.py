"""Reads and checks the dialogues in ``recipe/dialogues``, whose README has their format."""
