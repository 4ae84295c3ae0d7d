"""Fitting the heads of ``decoding/conventions``."""
