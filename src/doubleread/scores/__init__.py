"""The AI score as a reader on its own: its curves and areas, and how it compares with the human readers."""
