"""The secrets that a VM reads from Secret Manager."""

import re
from collections.abc import Mapping

from mountproof.fakes.batch.api.names import PROJECT_NUMBER, Names
from mountproof.fakes.batch.config import Secret

VERSION_NAME = re.compile(r"projects/([^/]+)/secrets/([^/]+)/versions/([^/]+)")
_HIDDEN = "[secret]"


class SecretError(Exception):
    """It names the secret, and never holds a value."""


class SecretManager:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.secrets: dict[str, Secret] = {}
        self._lines_read: set[str] = set()

    def add(self, secrets: Mapping[str, Secret]) -> None:
        self.secrets.update(secrets)

    def latest(self, name: str) -> str:
        return f"projects/{self.names.project}/secrets/{name}/versions/latest"

    def read(self, version_name: str, account: str) -> str:
        match = VERSION_NAME.fullmatch(version_name)
        assert match is not None, "validation lets no other name through"
        project, name, version = match.groups()
        secret = self.secrets.get(name)
        is_allowed = secret is None or secret.accessors is None or account in secret.accessors
        if project not in (self.names.project, PROJECT_NUMBER) or not is_allowed:
            raise SecretError(
                f"Permission 'secretmanager.versions.access' denied for resource '{version_name}' "
                "(or it may not exist)."
            )
        values = secret.versions if secret else []
        numbered = {str(number): value for number, value in enumerate(values, start=1)}
        value = numbered.get(str(len(values)) if version == "latest" else version)
        if value is None:
            raise SecretError(f"Secret Version [{version_name}] not found.")
        self._lines_read |= {line.strip() for line in value.splitlines()} - {""}
        return value

    def hide(self, text: str) -> str:
        """For what the fake quotes of a task's output, which arrives line by line."""
        lines = sorted(self._lines_read, key=len, reverse=True)
        return re.sub("|".join(map(re.escape, lines)), _HIDDEN, text) if lines else text
