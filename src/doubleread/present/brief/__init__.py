"""The board's two pages."""
