"""The normalisers, which reduce text to words. A checkpoint names the version that it was trained with."""
