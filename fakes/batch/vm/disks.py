"""What a VM's disks are made from, what they hold and how large they are."""

from dataclasses import dataclass

from mountproof.fakes.batch.api.messages import Message
from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.compute.machine_types import LOCAL_SSD_GB
from mountproof.fakes.batch.compute.sources import Sources
from mountproof.fakes.batch.config import MAX_DISK_GB, Content
from mountproof.fakes.batch.vm.records import Disk

DEFAULT_DISK_GB = 500


@dataclass
class Disks:
    names: Names
    sources: Sources

    def new_disk(self, zone: str, attached_disk: Message) -> Disk:
        kind, source = self.disk_source(zone, attached_disk)
        asked, content = attached_disk.new_disk, self.disk_content(zone, attached_disk)
        disk_type = "" if kind == "existing" else asked.type_ or "pd-standard"
        size_gb = self.disk_size_gb(asked, content)
        return Disk(attached_disk.device_name, kind, source, disk_type, size_gb, content)

    def disk_source(self, zone: str, attached_disk: Message) -> tuple[str, str]:
        """A disk's kind, and the URL of what it is made from."""
        asked = attached_disk.new_disk
        if attached_disk.existing_disk:
            return "existing", self.sources.disk_url(attached_disk.existing_disk)
        if asked.snapshot:
            return "snapshot", self.names.resolve(asked.snapshot, "global/snapshots")
        if asked.image:
            return "image", self.sources.image_url(asked.image)
        return ("local-ssd" if asked.type_ == "local-ssd" else "blank"), ""

    def disk_content(self, zone: str, attached_disk: Message) -> Content | None:
        kind, source = self.disk_source(zone, attached_disk)
        if not source:
            asked = attached_disk.new_disk
            size_gb = asked.size_gb or (LOCAL_SSD_GB if kind == "local-ssd" else DEFAULT_DISK_GB)
            return Content(size_gb=min(size_gb, MAX_DISK_GB))
        return self.sources.content(kind, source)

    def disk_size_gb(self, new_disk: Message, content: Content | None) -> int:
        """A disk made from an image or a snapshot has that source's size, whatever was asked."""
        size_gb: int = content.size_gb if content else new_disk.size_gb
        if new_disk.type_ == "local-ssd":
            return -(-size_gb // LOCAL_SSD_GB) * LOCAL_SSD_GB
        return size_gb
