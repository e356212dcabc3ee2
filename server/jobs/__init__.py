"""Long work as rows. The row is the truth; a message to a worker is only a wake-up."""
