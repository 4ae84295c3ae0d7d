"""Running a network fast: its inputs, the device, the precision, caches and batches."""
