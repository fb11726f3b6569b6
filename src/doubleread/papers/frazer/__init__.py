"""The figures and tables of Frazer 2022, a set for each cohort with AI scores."""
