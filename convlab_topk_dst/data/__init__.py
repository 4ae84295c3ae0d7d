"""Reading and checking dialogues. No tensors."""
