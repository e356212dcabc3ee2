"""Whether readers agree, how well, and what their answers come to together."""
