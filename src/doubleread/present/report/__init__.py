"""What may leave the building: the report, the workbook, and the safeguards that they pass through."""
