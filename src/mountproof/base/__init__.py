"""What every layer uses: errors, limits, safe text, and where our files are."""
