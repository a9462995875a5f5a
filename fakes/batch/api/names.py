"""The names of the project's resources, and the RPCs that list its locations."""

import re
from dataclasses import dataclass

from mountproof.fakes.batch.api.errors import ApiError, Code, invalid
from mountproof.fakes.batch.api.messages import Message, locations_type

PROJECT_NUMBER = "123456789012"
_NAME = re.compile(r"projects/([^/]+)/locations/([a-z]+-[a-z]+[0-9]+|-)((?:/[^/]+/[^/]+)*)")


def zones_in(region: str) -> list[str]:
    return [f"{region}-{letter}" for letter in "abcf"]


@dataclass
class Names:
    project: str
    location: str

    @property
    def zone(self) -> str:
        return f"{self.location}-a"

    def global_url(self, collection: str, name: str) -> str:
        return f"projects/{self.project}/global/{collection}/{name}"

    def disk_url(self, name: str, zones: list[str]) -> str:
        """A disk in two zones is a regional one."""
        scope = f"regions/{zones[0][:-2]}" if zones[1:] else f"zones/{zones[0]}"
        return f"projects/{self.project}/{scope}/disks/{name}"

    def resolve(self, reference: str, scope: str) -> str:
        """The relative URL of a Compute resource given by full URL, partial URL or name."""
        path = reference.split("/compute/v1/")[-1]
        if path.startswith("projects/"):
            return path.replace(f"projects/{PROJECT_NUMBER}/", f"projects/{self.project}/", 1)
        return f"projects/{self.project}/{path if '/' in path else f'{scope}/{path}'}"

    def check_project(self, project: str) -> None:
        if project not in (self.project, PROJECT_NUMBER):
            message = f"Permission denied on resource project {project}."
            raise ApiError(Code.PERMISSION_DENIED, message)

    def split_name(self, name: str, *collections: str) -> list[str]:
        """The location in a resource's name, then its id in each collection."""
        match = _NAME.fullmatch(name)
        parts = match[3].split("/")[1:] if match else []
        if match is None or tuple(parts[::2]) != collections:
            form = "".join(f"/{collection}/*" for collection in collections)
            reason = f"{name!r} is not of the form projects/*/locations/REGION{form}"
            raise ApiError(Code.INVALID_ARGUMENT, reason)
        self.check_project(match[1])
        return [match[2], *parts[1::2]]

    def location_name(self, location: str) -> str:
        return f"projects/{self.project}/locations/{location}"


@dataclass
class Locations:
    names: Names

    def get_location(self, request: Message) -> Message:
        (location,) = self.names.split_name(request.name)
        name = self.names.location_name(location)
        return locations_type("Location")(name=name, location_id=location)

    def list_locations(self, request: Message) -> Message:
        if not (match := re.fullmatch(r"projects/([^/]+)", request.name)):
            raise invalid("name", "It must be of the form projects/*")
        self.names.check_project(match[1])
        response, location = locations_type("ListLocationsResponse")(), self.names.location
        response.locations.add(name=self.names.location_name(location), location_id=location)
        return response
