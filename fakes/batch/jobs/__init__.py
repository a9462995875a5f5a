"""The Batch service: its RPCs, and a job's way from validation to its end."""
