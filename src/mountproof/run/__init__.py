"""A run: its plan, pytest's hooks, and all that one scenario works with."""
