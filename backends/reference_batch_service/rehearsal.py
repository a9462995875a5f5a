"""Runs one script. A machine that cannot would later look like a service that cannot."""

from mountproof.driver import scaled
from mountproof.fakes.batch import embedded
from mountproof.fakes.batch.messages import batch_type
from mountproof.fakes.batch.world import BatchWorld

SECONDS = 120

_gaps: dict[type[BatchWorld], list[str]] = {}


def gaps(model: type[BatchWorld]) -> list[str]:
    """Where the fake fell short. Drivers that are forked after a call inherit its answer."""
    if model not in _gaps:
        _gaps[model] = _rehearse(model)
    return _gaps[model]


def _rehearse(model: type[BatchWorld]) -> list[str]:
    with embedded.serve(model) as fake:
        request = batch_type("CreateJobRequest")(
            parent=fake.call("describe")["parent"],
            job={"task_groups": [{"task_spec": {"runnables": [{"script": {"text": "true"}}]}}]},
        )
        fake.call("create_job", request)
        fake.wait(lambda world: not world.registry.history[0].is_live, scaled(SECONDS))
    return list(fake.world.journal.gaps)
