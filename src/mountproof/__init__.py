"""A conformance suite for how batch systems handle job storage."""

__version__ = "0.2.0"
