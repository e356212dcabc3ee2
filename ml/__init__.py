"""Glossa's algorithms: arrays and a dataset folder in, results out. No Django, no Celery."""
