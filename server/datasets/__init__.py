"""Frozen lists of photos, final labels and splits."""
