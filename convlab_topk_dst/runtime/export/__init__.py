"""Derives an ONNX graph from PyTorch code, by running the code twice and noting which of torch's functions it calls.

``torch.onnx.export`` is not used: its tracer is deprecated, and its successor needs a recent torch and takes seconds.
"""
