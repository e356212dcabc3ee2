"""Cameras, and the color correction of each."""
