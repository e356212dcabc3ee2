"""Ending a patient's consent, and erasing them."""
