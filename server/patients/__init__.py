"""Patients, their attributes, their consent and their split."""
