"""What users write and what we are told to run: TOML files, options and programs."""
