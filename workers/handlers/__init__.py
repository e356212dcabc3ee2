"""Which function runs each kind of job. A module is imported only when its job runs."""

HANDLERS: dict[str, str] = {}
