"""The installation as a whole: its health, workers, queues, disks and traffic."""
