"""How well a study's readers agree, and how far they have come. Nothing here changes a label."""
