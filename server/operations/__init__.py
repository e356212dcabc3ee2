"""How the installation is doing: its parts, workers, queues and disk."""
