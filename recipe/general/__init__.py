"""The general checkpoint: what it learns from, how that is varied, and how it is measured."""
