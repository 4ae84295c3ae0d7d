"""Converters from public data sets to ConvLab's unified format."""
