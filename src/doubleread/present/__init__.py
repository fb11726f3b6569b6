"""Figures, pages and the workbook. They read tables, compute no statistics and decide nothing."""
