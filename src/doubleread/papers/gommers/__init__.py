"""The figures and tables of Gommers 2024, with a panel or a column for each cohort."""
