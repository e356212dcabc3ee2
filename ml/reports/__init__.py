"""Reports: what they say, their charts, and their files in a reader's language."""
