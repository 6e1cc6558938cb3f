"""The numerical methods behind estimation and selection. No user calls these."""
