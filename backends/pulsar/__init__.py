"""The real Pulsar, with its polling client for Google Cloud Batch."""
