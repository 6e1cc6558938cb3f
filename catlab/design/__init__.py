"""The parts of an adaptive test: start, select, balance, expose, estimate, stop."""
