"""The patients' migrations as a later release might have them: today's, and two more."""

from server.patients import migrations

__path__ += migrations.__path__
