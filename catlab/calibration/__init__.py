"""Item parameters from answers; item and person fit; what errors in the parameters may be."""
