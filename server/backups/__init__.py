"""Backing up, restoring, and verifying what is stored."""
