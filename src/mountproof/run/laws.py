"""Laws: requirements that hold in every world, and are judged when each scenario ends."""

from collections.abc import Callable, Mapping

from mountproof.base.errors import Nonconformance, NotYet, Overdue
from mountproof.catalog.backend import Backend
from mountproof.catalog.requirements import Case, requirements_of
from mountproof.catalog.suite import Law
from mountproof.run.context import Context


def in_force(backend: Backend, case: Case) -> dict[str, Law]:
    """Those of the claimed profiles. An advisory law must not fail a binding scenario."""
    return {
        rule.id: backend.suite.laws[rule.id]
        for rule in requirements_of(backend.suite)
        if rule.law and rule.profile in backend.profiles and (case.advisory or not rule.advisory)
    }


def breaches(laws: Mapping[str, Law], history: object) -> dict[str, Nonconformance]:
    found = {}
    for name, law in laws.items():
        try:
            law(history)
        except Nonconformance as breach:
            found[name] = breach
    return found


def judge(context: Context, laws: Mapping[str, Law], snapshot: Callable[[], object]) -> None:
    """Raise the first breach that is no known failure, or else the first that is one."""
    found: dict[str, Nonconformance] = {}

    def is_known(name: str) -> bool:
        return context.backend.known_failure_of_law(name) is not None

    def settled() -> None:
        nonlocal found
        found = breaches(laws, snapshot())
        final = {name: it for name, it in found.items() if not isinstance(it, NotYet)}
        if not all(map(is_known, final)):
            found = final
        elif len(final) < len(found):
            raise NotYet("the laws hold", "not yet")

    try:
        context.eventually(settled, context.patience)
    except Overdue:
        seconds = context.seconds(context.patience)
        found = {
            name: it.after(seconds) if isinstance(it, NotYet) else it for name, it in found.items()
        }
    if found:
        names = sorted(found, key=is_known)
        found[names[0]].laws = names
        raise found[names[0]]
