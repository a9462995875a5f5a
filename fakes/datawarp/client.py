"""`dw_wlm_cli` and `dwstat`: hands a command line to the world's socket, and prints the reply.

It is copied into the workspace and runs under the backend's own Python, 3.6 or later, if there is
no Perl for `client.pl`. Importing `os` or `socket` would cost more than the whole call.

A message is a series of fields, each its length in four bytes and then its bytes. A request holds
the secret, the program's name, the number of arguments, those arguments, and a name and content
for each file. A reply holds the status, stdout, stderr, and perhaps a file's name and content.
"""

import _socket
import posix
import sys

FILE_FLAGS = (
    b"-j",
    b"--job",
    b"--nidlistfile",
    b"--nodehostnamefile",
    b"--jobexecutionnodefile",
    b"--jobexecutionnodefilenids",
)
READ_LIMIT = 4 * 2**20 + 1


def pack(fields: "list[bytes]") -> bytes:
    body = b"".join(len(field).to_bytes(4, "big") + field for field in fields)
    return len(body).to_bytes(4, "big") + body


def unpack(body: bytes) -> "list[bytes]":
    fields, start = [], 0
    while start < len(body):
        end = start + 4 + int.from_bytes(body[start : start + 4], "big")
        fields.append(body[start + 4 : end])
        start = end
    return fields


def named_files(arguments: "list[bytes]") -> "list[bytes]":
    """The fake may be unable to see the caller's files, so their content travels with the call."""
    paths = {}
    for index, word in enumerate(arguments):
        flag, _, value = word.partition(b"=")
        if flag in FILE_FLAGS:
            paths[flag] = value or b"".join(arguments[index + 1 : index + 2])
        elif word.startswith(b"-j"):
            paths[b"-j"] = word[2:]
    fields = []
    for path in paths.values():
        try:
            with open(path, "rb") as file:  # noqa: PTH123
                fields += [path, file.read(READ_LIMIT)]
        except OSError:
            continue  # The fake reports it, if this function needs the file.
    return fields


def exchange(home: str, request: "list[bytes]") -> "list[bytes]":
    with open(home + "/secret", "rb") as file:  # noqa: PTH123
        secret = file.read()
    connection = _socket.socket(_socket.AF_UNIX)
    # By descriptor, because a socket's path may have only 108 bytes.
    connection.connect(f"/proc/self/fd/{posix.open(home, posix.O_PATH)}/socket")
    connection.sendall(pack([secret, *request]))
    reply = b"".join(iter(lambda: connection.recv(2**16), b""))
    if not reply:
        raise ConnectionError("the fake DataWarp closed the connection")
    return unpack(reply[4:])


def main(home: str, program: str, *words: str) -> int:
    encoding = sys.getfilesystemencoding()
    arguments = [word.encode(encoding, "surrogateescape") for word in words]
    request = [program.encode(), b"%d" % len(arguments), *arguments, *named_files(arguments)]
    try:
        status, stdout, stderr, *written = exchange(home, request)
        if written:
            with open(written[0], "wb") as file:  # noqa: PTH123
                file.write(written[1])
        for stream, text in ((sys.stdout, stdout), (sys.stderr, stderr)):
            stream.buffer.write(text)
            stream.flush()
    except OSError as error:
        print(f"{program}: {error}", file=sys.stderr, flush=True)
        return 1
    if int(status) < 0:
        posix.kill(posix.getpid(), -int(status))
    return int(status)


if __name__ == "__main__":
    posix._exit(main(*sys.argv[1:]))  # An orderly exit would add a seventh to the call.
