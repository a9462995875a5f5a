"""The reference execute node, except that one driver of the run does what `how` says."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from mountproof.backends.reference_winvolume.driver import ReferenceDriver
from mountproof.driver import DriverError, scaled, serve

REPLIES = os.dup(1)
HOSTILE = (
    '<script>alert(1)</script> ]]> & "\x1b[31m\x00\x07\u202e\n::error::x\n| `[a](b)` @team \udcff'
    " ##[error]x ##vso[task.complete]x ##teamcity[buildProblem] section_start:1:x"
)


def hang():
    threading.Event().wait()


def flood(descriptor):
    while True:
        os.write(descriptor, b"x" * 1_000_000)


def leave_a_daemon(tag):
    program = "import os, signal; os.fork() or (os.setsid(), signal.pause())"
    subprocess.run([sys.executable, "-c", program, tag], check=True, pass_fds=[REPLIES])


def refuse(text):
    raise DriverError(text)


def leak(options):
    with_secrets = f"{options} {dict(os.environ)}"
    print(with_secrets, "-----BEGIN PRIVATE KEY-----\nkeykeykey\n-----END PRIVATE KEY-----")
    return {"ready": False, "reason": with_secrets, "version": options["api_token"]}


def be_hostile(options):
    os.write(2, HOSTILE.encode(errors="surrogateescape"))
    return {"ready": False, "reason": HOSTILE, "version": HOSTILE}


ACTS = {
    "crash": lambda options: (print("out of cheese", flush=True), os._exit(7)),
    "crash-with-child": lambda options: (leave_a_daemon(options["tag"]), os._exit(7)),
    "hang": lambda options: hang(),
    "noise": lambda options: (os.write(REPLIES, b"Starting up...\n"), hang()),
    "invalid-json": lambda options: (os.write(REPLIES, b'{"id": 1, "result": \xff\n'), hang()),
    "wrong-id": lambda options: (os.write(REPLIES, b'{"id": 9, "result": {}}\n'), hang()),
    "flood-stdout": lambda options: flood(REPLIES),
    "flood-stderr": lambda options: flood(2),
    "invalid-answer": lambda options: {"ready": "perhaps"},
    "rpc-error": lambda options: refuse("no licence file"),
    "down": lambda options: {"down": "it dumped core"},
    "daemon": lambda options: leave_a_daemon(options["tag"]),
    "daemon-and-hang": lambda options: (leave_a_daemon(options["tag"]), hang()),
    "hostile": be_hostile,
    "hostile-error": lambda options: refuse(HOSTILE),
    "leak": leak,
    "tell-scale": lambda options: refuse(f"10 s are {scaled(10):g} s"),
    "chatty": lambda options: print("first\n" + "chatter\n" * 500_000 + "last"),
}


def is_my_turn(options):
    """With `turns`, a folder, only the driver numbered `turn` acts."""
    if "turns" not in options:
        return True
    number = 0
    while True:
        try:
            Path(options["turns"], str(number)).touch(exist_ok=False)
        except FileExistsError:
            number += 1
        else:
            return number == options.get("turn", 0)


class Misbehaving(ReferenceDriver):
    def start(self, options, settings):
        answer = ACTS[options["how"]](options) if is_my_turn(options) else None
        return answer or super().start(options, settings)


serve(Misbehaving())
