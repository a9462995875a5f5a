"""The real redun, with its gcp_batch executor."""
