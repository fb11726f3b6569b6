"""The reader model of Gommers 2024: logit P(recall) = reader effect + a normal case effect, for each class."""
