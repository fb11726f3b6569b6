"""The numbered figures and tables of the two papers, drawn from result tables, and the reproduction table."""
