"""A bucket's mount options, read as the command line of a gcsfuse that root runs."""

import re
from collections.abc import Iterable

_DEFAULTS = {
    "uid": "0",
    "gid": "0",
    "file-mode": "644",
    "dir-mode": "755",
    "only-dir": "",
    "billing-project": "",
}
_FORMS = {
    **dict.fromkeys(("uid", "gid"), r"-1|[0-9]{1,10}"),
    **dict.fromkeys(("file-mode", "dir-mode"), r"0*[0-7]{1,3}"),
}
_OWNER, _GROUP, _OTHERS = 0o200, 0o020, 0o002


class Gcsfuse:
    """It has many more flags. They tune caches and logs, so we let any other pass."""

    def __init__(self, mount_options: Iterable[str]) -> None:
        self.flags = dict(_DEFAULTS)
        self.options: list[str] = []
        """What follows each `-o`, and the words that follow no flag that we know."""
        self.error = ""
        words = iter(" ".join(mount_options).split())
        for word in words:
            name, equals, value = word.lstrip("-").partition("=")
            if not word.startswith("-"):
                self.options.append(word)
            elif name == "o" or name in _DEFAULTS:
                self._set(name, value if equals else next(words, None))

    def writers(self) -> tuple[int | None, int | None]:
        """The user who may write beside root, or None if all may; and the group that may."""
        # FUSE shuts out every user but the one who mounted, whatever the modes say.
        if "allow_other" not in self.options:
            return 0, None
        mode = int(self.flags["file-mode"], 8) & int(self.flags["dir-mode"], 8)
        if mode & _OTHERS:
            return None, None
        user, group = (max(int(self.flags[name]), 0) for name in ("uid", "gid"))
        return user if mode & _OWNER else 0, group if mode & _GROUP else None

    def _set(self, name: str, value: str | None) -> None:
        if value is None:
            self.error = f"flag needs an argument: --{name}"
        elif not re.fullmatch(_FORMS.get(name, ".*"), value):
            self.error = f'invalid argument "{value}" for "--{name}" flag'
        elif name == "o":
            self.options.append(value)
        else:
            self.flags[name] = value
