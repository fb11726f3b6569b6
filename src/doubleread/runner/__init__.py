"""Stages, digests, the lock and the results folder: all that the Snakefile and the scripts need."""
