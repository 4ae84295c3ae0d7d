"""Presets, examples, the training loop and calibration."""
