"""The recipe of Frazer 2022 for its single-image models."""
