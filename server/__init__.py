"""The Django project. Each app imports only the apps before it."""
