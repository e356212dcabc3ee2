"""Blind readings, and the consensus that follows from them."""
