"""Whether answers fit a pool: its items, its people, pairs of items, and the single dimension."""
