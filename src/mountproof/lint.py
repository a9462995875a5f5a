"""`python -m mountproof.lint`: `mountproof lint`, with the exit status 1 for a finding."""

import sys

from mountproof.cli import main

if __name__ == "__main__":
    sys.exit(bool(main(["lint"])))
