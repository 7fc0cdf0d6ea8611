"""Playing lessons, and making them."""
