"""Compute Engine's REST calls that read machine types and instance templates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from mountproof.fakes.batch.api.errors import HTTP_STATUS, ApiError, Code
from mountproof.fakes.batch.api.http import Reply, Request, json_reply
from mountproof.fakes.batch.api.names import Names, zones_in
from mountproof.fakes.batch.compute.list_filters import UnknownFilter, matching
from mountproof.fakes.batch.compute.machine_types import LOCAL_SSD_GB, MachineType, MachineTypes
from mountproof.fakes.batch.compute.templates import Templates, as_properties
from mountproof.fakes.core.journal import Journal

Json = dict[str, Any]

MAX_RESULTS = 500
_LINK = "https://www.googleapis.com/compute/v1"
_CALL = re.compile(r"GET /compute/v1/projects/([^/]+)/(.+)")
_ZONE = r"zones/([a-z]+-[a-z]+[0-9]+-[a-z])"


def is_compute(path: str) -> bool:
    return path.startswith("/compute/")


@dataclass
class Compute:
    names: Names
    machine_types: MachineTypes
    templates: Templates
    journal: Journal

    def answer(self, request: Request) -> Reply:
        line = f"{request.method} {unquote(request.path)}"
        try:
            content = self._dispatch(line, request)
        except ApiError as error:
            self.journal.record("Compute", f"{line[:200]} {HTTP_STATUS[error.code]}")
            raise
        self.journal.record("Compute", f"{line[:200]} 200")
        return json_reply(content)

    def _dispatch(self, line: str, request: Request) -> Json:
        routes: dict[str, Callable[..., Json]] = {
            f"{_ZONE}/machineTypes/([^/]+)": self._get_machine_type,
            f"{_ZONE}/machineTypes": self._list_machine_types,
            "aggregated/machineTypes": self._aggregate_machine_types,
            "global/instanceTemplates/([^/]+)": self._get_template,
            "global/instanceTemplates": self._list_templates,
            "zones/([^/]+)/machineTypes(?:/[^/]+)?": self._refuse_zone,
        }
        call = _CALL.fullmatch(line)
        for pattern, method in routes.items():
            if call and (match := re.fullmatch(pattern, call[2])):
                self.names.check_project(call[1])
                return method(request, *match.groups())
        raise self._gap(f"{request.method} {request.host}{request.path}")

    def _get_machine_type(self, _: Request, zone: str, name: str) -> Json:
        if (machine := self.machine_types.get(name)) is None:
            raise _not_found(self._machine_url(zone, name))
        return self._machine_json(zone, machine)

    def _list_machine_types(self, request: Request, zone: str) -> Json:
        return self._page(request, "machineTypeList", self._machines_in(zone))

    def _aggregate_machine_types(self, request: Request) -> Json:
        machines = [it for zone in zones_in(self.names.location) for it in self._machines_in(zone)]
        page = self._page(request, "machineTypeAggregatedList", machines)
        by_zone = groupby(page.get("items", []), lambda machine: machine["zone"])
        return page | {"items": {f"zones/{z}": {"machineTypes": list(it)} for z, it in by_zone}}

    def _refuse_zone(self, _: Request, zone: str) -> Json:
        reason = f"Invalid value for field 'zone': '{zone}'. Unknown zone."
        raise ApiError(Code.INVALID_ARGUMENT, reason)

    def _get_template(self, _: Request, name: str) -> Json:
        if (url := self.templates.url(name)) not in self.templates.by_url:
            raise _not_found(url)
        return self._template_json(url)

    def _list_templates(self, request: Request) -> Json:
        templates = [self._template_json(url) for url in sorted(self.templates.by_url)]
        return self._page(request, "instanceTemplateList", templates)

    def _page(self, request: Request, kind: str, resources: list[Json]) -> Json:
        try:
            found = matching(request.parameters.get("filter", ""), resources)
        except UnknownFilter as error:
            raise self._gap(f"Compute's filter {error}") from None
        start = _number(request, "pageToken")
        end = start + min(_number(request, "maxResults") or MAX_RESULTS, MAX_RESULTS)
        page = {"items": found[start:end], "nextPageToken": str(end) if found[end:] else ""}
        return {"kind": f"compute#{kind}"} | {key: value for key, value in page.items() if value}

    def _machines_in(self, zone: str) -> list[Json]:
        return [self._machine_json(zone, machine) for machine in self.machine_types.listed()]

    def _machine_json(self, zone: str, machine: MachineType) -> Json:
        ssds = {
            "defaultInterface": "NVME",
            "partitionCount": machine.built_in_ssd_gb // LOCAL_SSD_GB,
        }
        return {
            "kind": "compute#machineType",
            "name": machine.name,
            "description": f"{machine.cpus} vCPUs, {machine.memory_mib / 1024:g} GB RAM",
            "guestCpus": machine.cpus,
            "memoryMb": machine.memory_mib,
            "isSharedCpu": machine.is_shared_core,
            "zone": zone,
            "selfLink": f"{_LINK}/{self._machine_url(zone, machine.name)}",
            **({"bundledLocalSsds": ssds} if machine.built_in_ssd_gb else {}),
        }

    def _machine_url(self, zone: str, name: str) -> str:
        return f"projects/{self.names.project}/zones/{zone}/machineTypes/{name}"

    def _template_json(self, url: str) -> Json:
        return {
            "kind": "compute#instanceTemplate",
            "name": url.rpartition("/")[2],
            "properties": as_properties(self.templates.by_url[url]),
            "selfLink": f"{_LINK}/{url}",
        }

    def _gap(self, what: str) -> ApiError:
        self.journal.record_gap(what)
        return ApiError(Code.UNIMPLEMENTED, f"The fake does not implement {what}")


def _number(request: Request, name: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text := request.parameters.get(name, "0")):
        raise ApiError(Code.INVALID_ARGUMENT, f"Invalid value for field '{name}': '{text}'.")
    return int(text)


def _not_found(url: str) -> ApiError:
    return ApiError(Code.NOT_FOUND, f"The resource '{url}' was not found")
