"""The reproduction table: each published number beside ours, with its tolerance and its role."""

from doubleread.papers.reproduction.table import reproduction_table, role_summary

__all__ = ["reproduction_table", "role_summary"]
