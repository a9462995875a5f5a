"""Instance templates, as Batch uses them and as Compute Engine shows them."""

from typing import Any

from mountproof.fakes.batch.api.messages import InstancePolicy, Message
from mountproof.fakes.batch.api.names import Names
from mountproof.fakes.batch.config import BatchConfig, Template, TemplateDisk


class Templates:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.by_url: dict[str, Template] = {}

    def add(self, config: BatchConfig) -> None:
        for name, template in config.templates.items():
            self.by_url[self.url(name)] = template

    def url(self, reference: str) -> str:
        return self.names.resolve(reference, "global/instanceTemplates")


def as_policy(template: Template) -> Message:
    """The policy that would make the same VM."""
    model = "SPOT" if template.spot else "STANDARD"
    policy = InstancePolicy(machine_type=template.machine_type, provisioning_model=model)
    for device_name, disk in template.disks.items():
        attached = policy.disks.add(device_name=device_name)
        if disk.existing:
            attached.existing_disk = disk.existing
        else:
            fields = disk.model_dump(exclude={"type"}, exclude_none=True)
            attached.new_disk.CopyFrom(type(attached.new_disk)(type_=disk.type, **fields))
    return policy


def as_properties(template: Template) -> dict[str, Any]:
    boot = {"boot": True, "deviceName": "persistent-disk-0", "type": "PERSISTENT"}
    disks = [boot, *(_attached_disk(name, disk) for name, disk in template.disks.items())]
    return {
        "machineType": template.machine_type,
        "scheduling": {"provisioningModel": "SPOT" if template.spot else "STANDARD"},
        "disks": [{"index": index, **disk} for index, disk in enumerate(disks)],
        "serviceAccounts": [{"email": template.service_account or "default"}],
    }


def _attached_disk(device_name: str, disk: TemplateDisk) -> dict[str, Any]:
    kind = "SCRATCH" if disk.type == "local-ssd" else "PERSISTENT"
    attached = {"boot": False, "deviceName": device_name, "type": kind}
    if disk.existing:
        return attached | {"source": disk.existing, "mode": "READ_ONLY"}
    parameters = {
        "diskType": disk.type,
        "diskSizeGb": disk.size_gb and str(disk.size_gb),
        "sourceImage": disk.image,
        "sourceSnapshot": disk.snapshot,
    }
    given = {name: value for name, value in parameters.items() if value}
    return attached | {"initializeParams": given, "mode": "READ_WRITE", "autoDelete": True}
