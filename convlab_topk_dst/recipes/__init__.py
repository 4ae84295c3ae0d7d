"""What one data set needs and others do not."""
