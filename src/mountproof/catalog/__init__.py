"""What there is to run: suites, their requirements and steps, and backends."""
