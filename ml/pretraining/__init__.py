"""Learning from photos without labels, and deciding whether a recipe should start from that."""
