"""Runs of the papers' protocols, and their reports."""
