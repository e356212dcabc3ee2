"""Finding the fissured region of a tongue, and telling a syndrome from the two together."""
