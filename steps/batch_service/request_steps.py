"""Steps that create, cancel and delete jobs, and check what the service refuses."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pytest_bdd import given, parsers, then, when

from mountproof.base.errors import Nonconformance
from mountproof.run.context import Context
from mountproof.steps.batch_service.api import Refusal
from mountproof.steps.batch_service.caller import Caller, Callers
from mountproof.steps.batch_service.draft import Draft, fill
from mountproof.steps.batch_service.protocol import LOCATION

Table = list[list[str]]

OTHER_LOCATION = "europe-west1"
# The codes that blame the request. The others say that the service is in trouble.
DELIBERATE = ("INVALID_ARGUMENT", "FAILED_PRECONDITION", "NOT_FOUND", "PERMISSION_DENIED")


@given("the job:")
def the_job(callers: Callers, docstring: str) -> None:
    """Describes a job in TOML, for later steps to change and create."""
    for caller in callers:
        caller.draft = Draft().changed(docstring)


@when(parsers.re("each transport creates (?P<what>the job|it with):"))
def create_job(callers: Callers, what: str, docstring: str) -> None:
    """One job over gRPC and one over REST, in TOML. `it with` is the job described last, with these
    fields replaced. Later steps check each job over its own transport.
    """
    for caller in callers:
        caller.draft = (Draft() if what == "the job" else caller.draft).changed(docstring)
        caller.create(caller.draft)


@when("each transport creates a job with each of:")
def create_jobs(callers: Callers, datatable: Table) -> None:
    """In order. Each row changes the job described last, which by default runs `true`."""
    for caller in callers:
        for (fields,) in datatable:
            caller.create(caller.draft.changed(fields))


@when("the same request is sent again")
def repeat_request(callers: Callers) -> None:
    """The service may ignore it by answering with the first job, or with ALREADY_EXISTS."""
    for caller in callers:
        try:
            uid = caller.api.call("CreateJob", **caller.job.request).get("uid")
        except Refusal as refusal:
            if refusal.code != "ALREADY_EXISTS":
                raise
        else:
            if uid != caller.job.uid:
                raise Nonconformance(
                    f"the request for {caller.job} makes no other job", f"uid {uid}"
                )


@when(parsers.re("each transport (?P<action>cancels|deletes|tries to cancel) its job"))
def end_job(callers: Callers, action: str) -> None:
    """Also waits for the long-running operation. If the transport only tries, the service may
    refuse the call or fail the operation.
    """
    if action == "tries to cancel":
        for caller in callers:
            with _unless_refused(caller, "CancelJob"):
                caller.wait_until_done(caller.job.end("CancelJob"), f"cancel {caller.job}")
        return
    verb = action.removesuffix("s")
    operations = [caller.job.end(f"{verb.title()}Job") for caller in callers]
    for caller, operation in zip(callers, operations, strict=True):
        what = f"{verb} {caller.job}"
        if error := caller.wait_until_done(operation, what).get("error"):
            raise Nonconformance(f"the operation to {what} succeeds", str(error))


@then(parsers.parse("the same request is refused with {code}"))
def repeat_is_refused(callers: Callers, code: str) -> None:
    """The job that it made the first time must still be there."""
    for caller in callers:
        job = caller.job
        with caller.refused_with(code, f"a second CreateJob for {job.id}"):
            caller.api.call("CreateJob", **job.request)
        if (uid := job.read().get("uid")) != job.uid:
            raise Nonconformance(f"{job} keeps its uid {job.uid}", f"it has {uid}")


@then(parsers.parse("a job with any of these is refused with {code}:"))
def each_is_refused(context: Context, callers: Callers, code: str, datatable: Table) -> None:
    """Each row changes the job described last, which by default runs `true`. No job is made."""
    for caller in callers:
        draft = caller.draft.with_fields({"job": {"labels": {"refused": context.token()}}})
        for (fields,) in datatable:
            with caller.refused_with(code, f"CreateJob with `{fields}`"):
                caller.create(draft.changed(fields))
        _must_have_made_nothing(caller, draft)


@then("these calls are refused:")
def calls_are_refused(callers: Callers, datatable: Table) -> None:
    """Columns `call`, `request` and `code`. {{parent}}, {{job}}, {{group}} and {{task}} exist."""
    for caller in callers:
        job, task = caller.job, caller.job.ended_tasks()[0].get("name", "")
        caller.values |= {
            "parent": caller.parent,
            "job": job.name,
            "group": job.group,
            "task": task,
        }
        for rpc, text, code in datatable[1:]:
            fields = fill(
                tomllib.loads(f"request = {{ {text} }}")["request"], caller.placeholders()
            )
            with caller.refused_with(code, f"{rpc} with `{text}`"):
                caller.api.call(rpc, **fields)


@then("no other region shows its job")
def other_region_lacks_job(callers: Callers) -> None:
    """By GetJob and ListJobs. A service that has only one region may refuse both."""
    for caller in callers:
        job, elsewhere = caller.job, caller.parent.replace(LOCATION, OTHER_LOCATION)
        shown = []
        with suppress(Refusal):
            shown += caller.api.listing("ListJobs", parent=elsewhere)
        with suppress(Refusal):
            shown.append(caller.api.call("GetJob", name=f"{elsewhere}/jobs/{job.id}"))
        if any(each.get("uid") == job.uid for each in shown):
            raise Nonconformance(f"{job} is only in {LOCATION}", f"{OTHER_LOCATION} shows it too")


@then("it is refused, or fails, with:")
def is_refused_or_fails(callers: Callers, docstring: str) -> None:
    """For the job described last, where the API does not say when the service must notice."""
    jobs = []
    for caller in callers:
        with _unless_refused(caller, "CreateJob"):
            jobs.append(caller.create(caller.draft.changed(docstring)))
    for job in jobs:
        job.must_reach("FAILED")


@then(parsers.parse("with a made-up token, each call about the job is refused with {code}"))
def stranger_is_refused(context: Context, callers: Callers, code: str) -> None:
    """Every call of BatchService, and each also with no token at all. None makes a job."""
    for caller in callers:
        job = caller.job
        draft = caller.draft.with_fields({"job": {"labels": {"refused": context.token()}}})
        calls = {
            "CreateJob": caller.request(draft),
            "ListJobs": {"parent": caller.parent},
            "ListTasks": {"parent": job.group},
            "GetTask": {"name": f"{job.group}/tasks/0"},
            **{rpc: {"name": job.name} for rpc in ("GetJob", "CancelJob", "DeleteJob")},
        }
        for what, token in {"a made-up token": context.token(), "no token": ""}.items():
            for rpc, request in calls.items():
                with caller.refused_with(code, f"{rpc} with {what}"):
                    replace(caller.api, token=token).call(rpc, **request)
        _must_have_made_nothing(caller, draft)


def _must_have_made_nothing(caller: Caller, draft: Draft) -> None:
    labels = draft.tables["job"]["labels"].items()
    for job in caller.listing():
        if labels <= job.get("labels", {}).items():
            expected = f"a CreateJob that is refused over {caller.api.transport} makes no job"
            raise Nonconformance(expected, f"ListJobs shows {job.get('name')}")


@contextmanager
def _unless_refused(caller: Caller, rpc: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code not in DELIBERATE:
            expected = f"{rpc} over {caller.api.transport} is accepted, or refused as a bad request"
            raise Nonconformance(expected, refusal.observed) from None
