"""Why Compute Engine makes no VM."""


class ProvisioningError(Exception):
    """Compute Engine could not make a VM."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(f"Batch Error: code - CODE_GCE_{code}, description - {description}")
