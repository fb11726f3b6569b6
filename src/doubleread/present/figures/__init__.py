"""Figures. They read result tables and compute no statistics."""
