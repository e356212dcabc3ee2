"""Studies, their questions and their members."""
