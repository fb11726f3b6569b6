"""What to recommend. Nothing else decides that: reports and the API only read its table."""
