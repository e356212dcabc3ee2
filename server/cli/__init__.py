"""The `glossa` command: one module per resource, which parses, calls one function and formats."""
