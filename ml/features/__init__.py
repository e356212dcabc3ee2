"""Numbers that describe a photo."""
