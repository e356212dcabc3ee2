"""Which photos are worth a reader's time, and which labels are worth a second look."""
