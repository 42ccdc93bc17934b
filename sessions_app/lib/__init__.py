"""Small general helpers, which any other package may use."""
