"""What the models whose scores are Wx + b share."""
