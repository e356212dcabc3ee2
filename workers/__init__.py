"""The Celery app, the job runner, and one thin handler per kind of job."""
