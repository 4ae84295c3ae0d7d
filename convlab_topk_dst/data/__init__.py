"""Dialogues and ontologies: reading, checking and spelling. No tensors."""
