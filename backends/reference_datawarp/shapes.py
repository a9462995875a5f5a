"""Makes the script of each job that a submission stands for."""

from __future__ import annotations

import re

SYMBOL = re.compile(r"%(.)")


class Shaper:
    def with_buffer(self, script: str, options: dict[str, str]) -> str:
        first, _, rest = script.partition("\n")
        words = " ".join(f"{key}={value}" for key, value in options.items())
        return f"{first}\n#DW jobdw {words}\n{rest}"

    def component(self, directives: str) -> str:
        return f"#!/bin/sh\n{directives}\n"

    def fill_in(self, script: str, values: dict[str, str]) -> str:
        values = {"%": "%", **values}
        return "".join(
            SYMBOL.sub(lambda found: values.get(found[1], found[0]), line)
            if line.startswith(("#DW", "#BB"))
            else line
            for line in script.splitlines(keepends=True)
        )
