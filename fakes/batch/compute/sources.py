"""The snapshots, images and existing disks from which a VM's disks come."""

from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.compute.errors import ProvisioningError
from mountproof.fakes.batch.config import BatchConfig, Content


class Sources:
    def __init__(self, names: Names, snapshot_access: bool) -> None:
        self.names = names
        self.snapshot_access = snapshot_access
        self.by_url: dict[str, Content] = {}

    def add(self, config: BatchConfig) -> None:
        for name, content in config.snapshots.items():
            self.by_url[self.names.global_url("snapshots", name)] = content
        for name, content in config.images.items():
            self.by_url[self.names.global_url("images", name)] = content
        for name, disk in config.disks.items():
            self.by_url[self.names.disk_url(name, disk.zone)] = disk

    def content(self, kind: str, url: str) -> Content | None:
        """None for a snapshot that the service may not read."""
        if url not in self.by_url:
            raise ProvisioningError("RESOURCE_NOT_FOUND", f"The resource '{url}' was not found")
        if kind == "snapshot" and not self.can_read_snapshot(url):
            return None
        return self.by_url[url]

    def can_read_snapshot(self, name: str) -> bool:
        return self.snapshot_access
