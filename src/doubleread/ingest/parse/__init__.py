"""Step 2: what the text of each cell means."""
