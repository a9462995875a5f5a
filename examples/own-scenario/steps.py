"""A step of our own, beside the published ones."""

from mountproof.authoring import Context, Nonconformance, NotYet, Wait, parsers, then


@then(parsers.parse('DataWarp has served "{function}" {count:d} time'))
def has_served(context: Context, function: str, count: int) -> None:
    def served() -> None:
        calls = [(it.data.get("function"), it.data.get("event")) for it in context.world.journal()]
        if (seen := calls.count((function, "done"))) != count:
            unmet = NotYet if seen < count else Nonconformance
            raise unmet(f'{count} call of "{function}"', f"{seen} calls")

    context.eventually(served, Wait.REACTION)
