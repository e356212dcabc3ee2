"""The papers' evaluations, and the machinery that runs them on a dataset folder.

The modules here serve every protocol. Each package below is one protocol.
"""
