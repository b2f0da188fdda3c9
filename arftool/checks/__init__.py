"""What repeats or tries out a discovery: bootstrap, junk, cross-validation and validation."""
