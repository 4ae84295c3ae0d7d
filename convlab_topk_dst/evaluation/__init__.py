"""Scores, significance, reports and the speed benchmark."""
