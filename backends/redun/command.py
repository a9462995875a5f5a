"""The `redun` command, with its later imports made early. It runs in redun's Python."""

import gcsfs  # noqa: F401
import redun.executors.gcp_batch  # noqa: F401
from redun.cli import main

if __name__ == "__main__":
    main()
