"""Networks, their weights, and the one loop that trains them."""
