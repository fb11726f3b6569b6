"""Statistics that know nothing of screening: pure functions of arrays."""
