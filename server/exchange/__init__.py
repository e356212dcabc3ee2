"""Brings photos, patients and labels into a study, and takes them out again."""
