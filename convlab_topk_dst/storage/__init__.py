"""Checkpoints on disk and on the Hub: formats, downloads, cards and publishing."""
