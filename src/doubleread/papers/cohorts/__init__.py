"""Synthetic cohorts, rebuilt from the numbers that the two papers print. The registries themselves are private."""
