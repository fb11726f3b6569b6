"""Step 4: which episodes are left out, and whether the cohort means what its config says."""
