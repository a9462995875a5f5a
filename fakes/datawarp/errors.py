"""How a request fails."""


class DataWarpError(ValueError):
    """The service refuses a request. The command prints the message and exits 1."""


class UnsupportedError(DataWarpError):
    """A real DataWarp would serve this, and the fake cannot."""


class PoolFullError(DataWarpError):
    """A pool has less room than was asked for."""
