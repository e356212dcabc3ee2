"""Measurements of photos: the sheet for one, and the table for all."""
