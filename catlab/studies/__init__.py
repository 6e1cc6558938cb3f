"""Simulation studies: conditions × replications, as data that can be run, resumed and saved."""
