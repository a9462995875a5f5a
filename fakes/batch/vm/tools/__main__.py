"""`python3 FOLDER gsutil|gcloud ARGUMENT...`, wherever the folder is mounted."""

import os
import sys
from importlib import import_module

if __name__ == "__main__":
    parent, package = os.path.split(os.path.dirname(os.path.abspath(__file__)))
    sys.path = [*sys.path[1:], parent]
    sys.exit(import_module(f"{package}.cli").main(*sys.argv[1:]))
