"""Runs one script or container in a VM's root, and leaves no process behind.

A program of its own, because a process with threads can neither enter a user namespace nor
safely do more than exec after a fork. It starts once per runnable, so it imports little. Its
orders come on standard input, and when that closes it kills the runnable.
"""

FAILURE_STATUS = 125
FAILURE_PREFIX = "mountproof sandbox: "
SYSTEM_FOLDERS = ("bin", "dev", "etc", "lib", "lib32", "lib64", "proc", "run", "sbin", "usr")
"""What a task's root is made of, and so where no volume can go."""
