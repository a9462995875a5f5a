"""The snapshots, images and existing disks from which a VM's disks come."""

from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.compute.errors import ProvisioningError
from mountproof.fakes.batch.config import BatchConfig, Content


class Sources:
    def __init__(self, names: Names, snapshot_access: bool) -> None:
        self.names = names
        self.snapshot_access = snapshot_access
        self.by_url: dict[str, Content] = {}
        self._disk_urls: dict[str, str] = {}
        self._disk_zones: dict[str, list[str]] = {}

    def add(self, config: BatchConfig) -> None:
        for name, content in config.snapshots.items():
            self.by_url[self.names.global_url("snapshots", name)] = content
        for name, content in config.images.items():
            self.by_url[self.names.global_url("images", name)] = content
        for name, disk in config.disks.items():
            zones = disk.replica_zones or [disk.zone or self.names.zone]
            url = self._disk_urls[name] = self.names.disk_url(name, zones)
            self.by_url[url], self._disk_zones[url] = disk, zones

    def disk_url(self, reference: str) -> str:
        scope = f"zones/{self.names.zone}/disks"
        return self._disk_urls.get(reference) or self.names.resolve(reference, scope)

    def disk_zones(self, url: str) -> list[str]:
        """One for a zonal disk, two for a regional one, and none for a missing one."""
        return self._disk_zones.get(url, [])

    def image_url(self, reference: str) -> str:
        return self.names.resolve(reference, "global/images").replace("/family/", "/")

    def content(self, kind: str, url: str) -> Content | None:
        """None for a snapshot that the service may not read."""
        if url not in self.by_url:
            raise ProvisioningError("RESOURCE_NOT_FOUND", f"The resource '{url}' was not found")
        if kind == "snapshot" and not self.can_read_snapshot(url):
            return None
        return self.by_url[url]

    def can_read_snapshot(self, name: str) -> bool:
        return self.snapshot_access
