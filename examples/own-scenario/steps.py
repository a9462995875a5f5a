"""A step of our own, beside the published ones."""

from mountproof.authoring import Nonconformance, NotYet, Trial, Wait, parsers, then


@then(parsers.parse('DataWarp has served "{function}" {count:d} time'))
def has_served(trial: Trial, function: str, count: int) -> None:
    def served() -> None:
        calls = [(it.data.get("function"), it.data.get("event")) for it in trial.world.journal()]
        if (seen := calls.count((function, "done"))) != count:
            unmet = NotYet if seen < count else Nonconformance
            raise unmet(f'{count} call of "{function}"', f"{seen} calls")

    trial.eventually(served, Wait.REACTION)
