"""Step 1: a file of any format as columns of text."""
