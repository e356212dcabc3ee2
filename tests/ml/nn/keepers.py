class Killed(Exception):
    pass


class FolderKeeper:
    """Keeps each finished network, and the one in training when it ends the work."""

    def __init__(self, folder, killed_after=None):
        self.folder, self.killed_after, self.steps = folder, killed_after, 0

    def fetch(self, network):
        return self.folder / network if (self.folder / network).exists() else None

    def is_due(self, *, finished):
        self.steps += 1
        return finished or self.steps == self.killed_after

    def keep(self, network, write):
        write(self.folder / network)
        if self.steps == self.killed_after:
            raise Killed
