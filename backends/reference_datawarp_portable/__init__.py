"""A workload manager with no optional capability."""
