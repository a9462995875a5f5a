"""Our end of the driver protocol. Whatever a driver does wrong becomes a `HarnessError`."""

import contextlib
import json
import os
import select
import threading
import time
from collections.abc import Callable
from typing import Any

from mountproof.base.errors import DriverFailed, HarnessError
from mountproof.base.limits import MAX_MESSAGE_BYTES, MAX_STDERR_BYTES, MIB
from mountproof.base.text import BoundedLog, conceal
from mountproof.config.program import Running, Streams

LIVENESS_SECONDS = 0.5
"""A dead driver's children can hold its output open, so its end may show in no stream."""
CHUNK_BYTES = 65536
LAST_LINES = 20


class DriverClient:
    def __init__(self, start: Callable[[Streams], Running]) -> None:
        self.stderr = BoundedLog()
        self.transcript = BoundedLog()
        self.broken = False
        self._calls = 0
        self._unread = bytearray()
        stdin, self._input = os.pipe()
        self._output, stdout = os.pipe()
        errors, stderr = os.pipe()
        self._listener = threading.Thread(target=self._listen, args=(errors,), daemon=True)
        self._listener.start()
        try:
            self._running = start(Streams(stdin, stdout, stderr))
        except BaseException:
            os.close(self._input)
            os.close(self._output)
            raise
        finally:
            for descriptor in (stdin, stdout, stderr):
                os.close(descriptor)
        os.set_blocking(self._input, False)

    def call(self, method: str, parameters: dict[str, Any], seconds: float) -> Any:
        self._calls += 1
        request = {"jsonrpc": "2.0", "id": self._calls, "method": method, "params": parameters}
        line = json.dumps(request).encode() + b"\n"
        self.transcript.write(b"> " + line)
        self.broken = True  # Until a proper reply shows that we are still in step.
        reply = self._parse(method, self._exchange(method, line, seconds))
        self.broken = False
        if (error := reply.get("error")) is not None:
            message = error.get("message", error) if isinstance(error, dict) else error
            raise DriverFailed(f"the driver failed in `{method}`: {message}")
        return reply["result"]

    def close(self, seconds: float) -> None:
        """Close the driver's input, give it a moment, then end all that it started."""
        os.close(self._input)
        try:
            self._running.exit_status(0 if self.broken else seconds)
        finally:
            os.close(self._output)
            self._running.kill()
        self._listener.join(seconds)

    def _exchange(self, method: str, unsent: bytes, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        while unsent or b"\n" not in self._unread:
            self._check_limits(method, deadline, seconds)
            pause = min(LIVENESS_SECONDS, max(deadline - time.monotonic(), 0))
            writing = [self._input] if unsent else []
            readable, writable, _ = select.select([self._output], writing, [], pause)
            if writable:
                try:
                    unsent = unsent[os.write(self._input, unsent) :]
                except BrokenPipeError:
                    unsent = b""  # What it printed, or how it ended, says more.
            if readable and (chunk := os.read(self._output, CHUNK_BYTES)):
                self._unread += chunk
            elif readable or (not writable and self._running.exit_status(0) is not None):
                raise self._ended(method)
        line, _, self._unread = self._unread.partition(b"\n")
        self.transcript.write(b"< " + line + b"\n")
        return bytes(line)

    def _check_limits(self, method: str, deadline: float, seconds: float) -> None:
        if len(self._unread) > MAX_MESSAGE_BYTES:
            raise HarnessError(
                f"the driver flooded its standard output in `{method}`: "
                f"a message may have {MAX_MESSAGE_BYTES // MIB} MiB"
            )
        if self.stderr.size > MAX_STDERR_BYTES:
            raise HarnessError(
                f"the driver flooded its standard error: over {MAX_STDERR_BYTES // MIB} MiB"
            )
        if time.monotonic() > deadline:
            hint = (
                "it printed part of a line, but no newline"
                if self._unread
                else "flush each reply, or raise timeout_scale if the backend is slow"
            )
            raise HarnessError(f"the driver did not answer `{method}` within {seconds:g} s; {hint}")

    def _parse(self, method: str, line: bytes) -> dict[str, Any]:
        text = line.decode("utf-8-sig", errors="surrogateescape")
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            raise HarnessError(
                f"the driver answered `{method}` with a line that is not JSON "
                f"(logs belong on standard error): {text.strip() or '(an empty line)'}"
            ) from None
        if not isinstance(reply, dict) or not ("result" in reply or reply.get("error")):
            raise HarnessError(f'the reply to `{method}` has neither "result" nor "error": {text}')
        if reply.get("id") != self._calls:
            raise HarnessError(f'the reply to `{method}` must have "id": {self._calls}: {text}')
        return reply

    def _ended(self, method: str) -> HarnessError:
        status = self._running.exit_status(LIVENESS_SECONDS * 4)
        self._listener.join(LIVENESS_SECONDS)
        how = "closed its standard output" if status is None else f"exited with status {status}"
        last_words = "\n".join(conceal(self.stderr.text(), ()).strip().splitlines()[-LAST_LINES:])
        detail = f"; its standard error ends:\n{last_words}" if last_words else ""
        return HarnessError(f"the driver {how} before it answered `{method}`{detail}")

    def _listen(self, errors: int) -> None:
        with open(errors, "rb", buffering=0) as stream, contextlib.suppress(OSError):
            while chunk := stream.read(CHUNK_BYTES):
                self.stderr.write(chunk)
                if self.stderr.size > MAX_STDERR_BYTES:
                    # Stop reading, but keep the pipe open: SIGPIPE would hide the cause.
                    hang_up = select.poll()
                    hang_up.register(stream, 0)
                    hang_up.poll()
