"""The real Cromwell, with its Google Batch backend."""
