"""Ignores every proxy variable, and reports which of two ports it can reach."""

import os
import socket
import sys


def reach(own_port):
    fake_port = os.environ["MOUNTPROOF_BATCH_ENDPOINT"].partition(":")[2]
    answers = []
    for name, port in (("fake", fake_port), ("other", own_port)):
        try:
            with socket.create_connection(("127.0.0.1", int(port)), timeout=60) as connection:
                if name == "fake":
                    connection.sendall(b"GET /v1/projects/demo/locations HTTP/1.0\r\n\r\n")
                    name += f" {connection.recv(12).decode()[-3:]}"
            answers.append(name)
        except OSError:
            continue
    return f"reached [{', '.join(answers)}]"


if __name__ == "__main__" and sys.argv[1:]:
    print(reach(sys.argv[1]))
elif __name__ == "__main__":
    from mountproof.driver import Driver, serve

    class Caller(Driver):
        def start(self, options, **_):
            return {"ready": False, "reason": reach(options["port"])}

    serve(Caller())
