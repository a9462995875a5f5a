"""One `cromwell server`, and its REST API."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import zipfile
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from uuid import uuid4

from mountproof.backends.client_commands import Installation, Json
from mountproof.backends.cromwell.workflow import Workflow
from mountproof.driver import DriverError

CONFIGURATION = Path(__file__).with_name("cromwell.conf")
BACKEND = "backend.providers.batch.config"
BOOT_CLASS_PATH = "-Xbootclasspath/a:"
STARTED = "service started on"
# For a JVM that lives for a minute.
JVM_OPTIONS = (
    *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m", "-Xmx1g", "-XX:-UsePerfData"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
)


class Cromwell:
    """conda-forge's installation, with what image/prepare.sh has added to it, if that was run."""

    def __init__(self, client: Installation) -> None:
        self.client = client
        self._files = Path(client.program("cromwell")).resolve().parent.parent / "share/cromwell"
        self._jar = self._files / "cromwell.jar"
        if not self._jar.is_file():
            raise DriverError(f"there is no {self._jar}: install Cromwell from conda-forge")
        options = shlex.split(client.environment.pop("JAVA_TOOL_OPTIONS"))
        class_path = [str(self._jar)]
        if (archive := self._files / "classes.jsa").exists():
            # The JVM drops an archive of classes when the boot class path has changed.
            (boot,) = (option for option in options if option.startswith(BOOT_CLASS_PATH))
            options[options.index(boot)] = f"-XX:SharedArchiveFile={archive}"
            class_path.append(boot.removeprefix(BOOT_CLASS_PATH))
        self.java_options = [*JVM_OPTIONS, *options, "-cp", os.pathsep.join(class_path)]

    @property
    def version(self) -> str:
        with zipfile.ZipFile(self._jar) as jar:
            return str(re.findall(r'"(.+)"', jar.read("cromwell-version.conf").decode())[0])

    def new_database(self, directory: Path) -> Json:
        """Its properties. Creating the tables would take most of Cromwell's start."""
        tables = self._files / "database.script"
        if tables.exists():
            for kind in (".script", ".properties"):
                shutil.copy(tables.with_suffix(kind), directory)
        return {
            "database.db.url": f"jdbc:hsqldb:file:{directory}/database;shutdown=false;"
            "hsqldb.tx=mvcc;hsqldb.lock_file=false",
            "database.liquibase.updateSchema": str(not tables.exists()).lower(),
        }


class Server:
    def __init__(self, cromwell: Cromwell, settings: Json, time_limit: int | None) -> None:
        self._cromwell = cromwell
        self._directory = cromwell.client.new_directory()
        self._properties = {
            "config.file": CONFIGURATION,
            "java.io.tmpdir": self._directory,
            f"{BACKEND}.project": settings["project"],
            f"{BACKEND}.root": f"gs://{settings['bucket']}/cromwell",
            f"{BACKEND}.batch.location": settings["location"],
            f"{BACKEND}.default-runtime-attributes.zones": f"{settings['location']}-b",
            **({f"{BACKEND}.batch-timeout": f"{time_limit}s"} if time_limit else {}),
            **cromwell.new_database(self._directory),
        }
        self.start()

    def start(self) -> None:
        self._port = _free_port()
        properties = {**self._properties, "webservice.port": self._port}
        self._command = self._cromwell.client.watch(
            self._directory,
            "java",
            *self._cromwell.java_options,
            *(f"-D{name}={value}" for name, value in properties.items()),
            *("cromwell.CromwellApp", "server"),
        )
        if self._command.next_line_with(STARTED) is None:
            raise DriverError(f"Cromwell did not start: {self._command.last_words()}")

    def kill(self) -> None:
        self._command.process.send_signal(signal.SIGKILL)
        self._command.process.wait()

    def submit(self, workflow: Workflow) -> tuple[int, Json]:
        boundary = uuid4().hex
        fields = {"workflowSource": workflow.source, "workflowInputs": json.dumps(workflow.inputs)}
        body = "".join(
            f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n'
            for name, text in fields.items()
        )
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self.call("POST", "", body=f"{body}--{boundary}--\r\n".encode(), headers=headers)

    def call(self, method: str, path: str, **request: Any) -> tuple[int, Json]:
        connection = HTTPConnection("127.0.0.1", self._port)
        try:
            connection.request(method, f"/api/workflows/v1{path}", **request)
            response = connection.getresponse()
            return response.status, json.load(response)
        finally:
            connection.close()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
