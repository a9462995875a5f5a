"""What every scenario's fake would otherwise import, or find out about the machine, for itself."""

from mountproof.backends.reference_batch_service import mutants, tools
from mountproof.fakes.batch import embedded, grpc_server, http_server, sandbox

__all__ = ["embedded", "grpc_server", "http_server", "mutants"]

if not tools.missing() and sandbox.isolation() == "chroot":
    sandbox.toolbox_sources()
