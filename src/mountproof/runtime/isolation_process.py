"""Makes a network that has only one port, and ends. `isolation.py` is the other end."""

import os
import sys

from mountproof.fakes.core.namespaces import NEW_NET, call, enter_as, hand_over_port


def main(port: int) -> None:
    try:
        # Root does without a user namespace if it can: inside one it could not become other users.
        call("unshare", NEW_NET)
        kinds = ["net"]
    except OSError:
        enter_as(os.geteuid(), os.getegid(), NEW_NET)
        kinds = ["net", "user"]
    hand_over_port(port, 0, *(os.open(f"/proc/self/ns/{kind}", os.O_RDONLY) for kind in kinds))


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]))
    except OSError as error:
        sys.exit(str(error))
