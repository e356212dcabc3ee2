from ml.messages import Refusal


class Conflict(Refusal):
    """Something changed since the person last saw it. They can look again and repeat the act."""
