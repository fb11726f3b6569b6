"""From a registry's extract to a cohort, in four steps: `read`, `parse`, `assemble` and `check`.

The ways in are `extract` (the cohort), `roles` (what a config's columns allow), `datacheck` (a cohort's own figures)
and `starter` (a first config). The Snakefile imports `roles` on every start, so this module imports nothing.
"""
