"""A real client gets a verdict on every scenario, and fails those of its true defects."""

from tests.batch_clients.evidence import results_of
from tests.support import certify_whole


def certify_client(directory, client, defects, *arguments, races=frozenset()):
    """`defects` has each requirement that fails, and text that shows the known reason.

    `races` are the requirements that fail only in some runs.
    """
    run = certify_whole(
        directory, "--backend", client, "--runtime", "container", *arguments, timeout=5400
    )
    assert run.status == 0, run.output
    verdicts = run.certificate()["profiles"]
    claimed = [s for s in run.certificate()["scenarios"] if verdicts[s["profile"]] != "not-claimed"]
    assert {each["outcome"] for each in claimed} - {"not-applicable"} == {"passed", "failed"}
    assert not [each["name"] for each in claimed if each["scripted"]]
    assert run.requirements("failed") - races == set(defects)
    for requirement, evidence in defects.items():
        assert evidence in results_of(run, requirement)
    return run
