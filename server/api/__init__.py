"""The HTTP API: a module per resource, which parses, calls one function and formats."""
