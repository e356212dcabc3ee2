"""Trained models, and which of them are live."""
