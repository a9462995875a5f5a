"""A job's VMs: their disks and mounts, and running scripts on them."""
