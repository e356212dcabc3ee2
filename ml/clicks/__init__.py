"""Masks from a box or a few clicks, by SAM 2.1, with no training."""
