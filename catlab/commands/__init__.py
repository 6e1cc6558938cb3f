"""What the `catlab` command does."""
