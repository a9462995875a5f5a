"""Every change that mutmut's operators can make to a reference, and a seed's order of them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import libcst as cst
import libcst.matchers as m
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

CONTEXT_CHARACTERS = 40

TYPE_CHECKING_NAME = m.Name("TYPE_CHECKING")
NEVER_EXECUTES = (
    m.Annotation()
    | m.Expr(m.SimpleString())
    | m.If(TYPE_CHECKING_NAME)
    | m.Assign([m.AssignTarget(TYPE_CHECKING_NAME)])
)
SELECTS_A_MUTANT = m.FunctionDef(m.Name("choose")) | m.Call(
    m.Name("choose") | m.Attribute(m.Name("mutant"), m.Name("choose"))
)


@dataclass(frozen=True)
class Change:
    id: str
    """From the text of the change and the names around it, so edits elsewhere leave it alone."""
    file: str
    """Relative to the reference's folder."""
    line: int
    statement: range
    """A run that executes none of these lines cannot meet the change."""
    module: cst.Module
    old: cst.CSTNode
    new: cst.CSTNode

    def source(self) -> str:
        return cst.ensure_type(self.module.deep_replace(self.old, self.new), cst.Module).code

    def diff(self) -> str:
        """On one line, as `context [-old-]{+new+} context`."""
        old, new = (re.findall(r"\w+|\W", code) for code in (self.module.code, self.source()))
        head, tail = "", ""
        while old and new and old[0] == new[0]:
            head += old.pop(0)
            new.pop(0)
        while old and new and old[-1] == new[-1]:
            tail = old.pop() + tail
            new.pop()
        before = head.rpartition("\n")[2][-CONTEXT_CHARACTERS:]
        after = tail.partition("\n")[0][:CONTEXT_CHARACTERS]
        text = f"{before}[-{''.join(old)}-]{{+{''.join(new)}+}}{after}"
        return " ".join(text.replace("[--]", "").replace("{++}", "").split())


def changes_to(reference: Path) -> list[Change]:
    files = sorted(str(path.relative_to(reference)) for path in reference.rglob("*.py"))
    return [
        change
        for file in files
        if "mutants" not in file and file != "registry.py"
        for change in _changes_in(file, (reference / file).read_text(), reference.name)
    ]


def shuffled(changes: list[Change], seed: str) -> list[Change]:
    """By hash, so that a seed gives nearly the same sample after the reference is edited."""
    return sorted(changes, key=lambda change: _digest(seed, change.id))


def _changes_in(file: str, source: str, reference: str) -> Iterator[Change]:
    wrapper = MetadataWrapper(cst.parse_module(source))
    module, places = wrapper.module, wrapper.resolve(PositionProvider)
    lines = source.split("\n")
    twins: Counter[str] = Counter()
    for node, parents in _walk(module, ()):
        replacements = {module.code_for_node(new): new for new in _replacements(node)}
        for text, new in replacements.items():
            line = places[node].start.line
            scope = [
                it.name.value for it in parents if isinstance(it, cst.FunctionDef | cst.ClassDef)
            ]
            old = module.code_for_node(node)
            content = _digest(reference, file, *scope, lines[line - 1].strip(), old, text)
            twins[content] += 1
            owner = next(it for it in (node, *parents[::-1]) if isinstance(it, cst.BaseStatement))
            last = owner if isinstance(owner, cst.SimpleStatementLine) else node
            # A decorator lies above the line on which its statement starts.
            statement = range(min(places[owner].start.line, line), places[last].end.line + 1)
            identity = _digest(content, str(twins[content]))[:10]
            yield Change(identity, file, line, statement, module, node, new)


def _walk(
    node: cst.CSTNode, parents: tuple[cst.CSTNode, ...]
) -> Iterator[tuple[cst.CSTNode, tuple[cst.CSTNode, ...]]]:
    if not (m.matches(node, NEVER_EXECUTES) or m.matches(node, SELECTS_A_MUTANT)):
        yield node, parents
        for child in node.children:
            yield from _walk(child, (*parents, node))


def _replacements(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    for kind, _, operator in mutation_operators:
        if isinstance(node, kind):
            yield from operator(node)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
