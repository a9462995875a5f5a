"""Finds defects in random histories, shrinks them, and writes them as scenarios."""
