"""What Docker would make of a container runnable. `vm/` runs the result."""
