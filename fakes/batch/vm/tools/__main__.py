"""The stand-in `gsutil` and `gcloud`."""

import sys

print(f"mountproof: the stand-in lacks {sys.argv[1]}", file=sys.stderr)
sys.exit(127)
