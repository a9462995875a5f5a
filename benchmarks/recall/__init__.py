"""How many of a mutation tool's changes to the references the suites catch. See docs/recall.md."""


class NoVerdict(Exception):
    """The measurement cannot go on, for this reason. What was judged so far is kept."""
