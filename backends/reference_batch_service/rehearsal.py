"""Runs one script. A machine that cannot would later look like a service that cannot."""

from functools import cache

from mountproof.driver import scaled
from mountproof.fakes.batch import embedded
from mountproof.fakes.batch.api.messages import batch_type
from mountproof.fakes.batch.parts import Parts
from mountproof.fakes.core.background import bound_to

SECONDS = 120


@cache
def gaps(*replacements: type) -> list[str]:
    """Where the fake fell short. Drivers that are forked after a call inherit its answer."""
    with embedded.serve(parts=Parts(*replacements)) as fake:
        request = batch_type("CreateJobRequest")(
            parent=fake.call("describe")["parent"],
            job={"task_groups": [{"task_spec": {"runnables": [{"script": {"text": "true"}}]}}]},
        )
        bound_to(fake.loop, fake.world.job_rpcs.create_job)(request)
        fake.wait(lambda world: not world.registry.history[0].is_live, scaled(SECONDS))
    return list(fake.world.journal.gaps)
