"""Why a container does not start."""


class DockerError(Exception):
    """Docker would refuse it too. The message is Docker's."""

    EXIT_CODE = 125


class CannotRun(Exception):
    """Docker would run it, and we cannot. Its outcome is scripted."""


def daemon_error(message: str) -> DockerError:
    return DockerError(f"Error response from daemon: {message}")
