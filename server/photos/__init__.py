"""Photos, and the pictures made from them."""
