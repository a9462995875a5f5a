"""Stand-ins for `gsutil` and `gcloud storage`, which tasks run against the fake's Storage.

They run on a task's own Python, 3.8 or later, and import only its standard library.
"""
