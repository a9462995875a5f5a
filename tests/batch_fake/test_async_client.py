"""Google's async client, under the in-process fixture."""

import asyncio

import pytest
from google.api_core import exceptions
from google.cloud.batch_v1 import BatchServiceAsyncClient

from tests.batch_fake.jobs import PARENT, job, state, submit

NAME = f"{PARENT}/jobs/j"


def test_it_shares_the_world_and_its_clock_with_the_blocking_client(fake_batch, client):
    async def follow():
        async with BatchServiceAsyncClient(client_options={"quota_project_id": "x"}) as hook:
            await submit(hook, job(group={"task_count": 3}))
            assert state(client) == "RUNNING"
            fake_batch.advance(60)
            request = {"parent": f"{NAME}/taskGroups/group0", "page_size": 2}
            return [task.status.state.name async for task in await hook.list_tasks(request)]

    fake_batch.script_outcome(seconds=60)
    assert asyncio.run(follow()) == ["SUCCEEDED"] * 3


def test_its_operations_end(fake_batch):
    async def stop():
        hook = BatchServiceAsyncClient()
        await submit(hook, job())
        await (await hook.cancel_job(name=NAME)).result()
        assert (await hook.get_job(name=NAME)).status.state.name == "CANCELLED"
        await (await hook.delete_job(name=NAME)).result()
        with pytest.raises(exceptions.NotFound):
            await hook.get_job(name=NAME)

    fake_batch.script_outcome(seconds=60)
    asyncio.run(stop())


@pytest.mark.parametrize(
    ("fault", "description", "error"),
    [
        (None, job(), exceptions.AlreadyExists),
        (None, job("#" * (5 << 20)), exceptions.ResourceExhausted),
        (None, job(max_retry_count=11), exceptions.InvalidArgument),
        ("fail", job(), exceptions.ServiceUnavailable),
        ("hold", job(), exceptions.DeadlineExceeded),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_its_errors_are_grpcs(fake_batch, client, fault, description, error):
    async def send():
        await submit(BatchServiceAsyncClient(), description)

    submit(client, job())
    if fault:
        fake_batch.inject("CreateJob", fault)
    with pytest.raises(error):
        asyncio.run(send())


def test_it_retries_an_outage_but_not_a_garbled_reply(fake_batch, client):
    async def read():
        return (await BatchServiceAsyncClient().get_job(name=NAME)).name

    submit(client, job())
    fake_batch.inject("GetJob", times=1)
    assert asyncio.run(read()) == NAME
    fake_batch.inject("GetJob", "malformed")
    with pytest.raises(exceptions.InternalServerError):
        asyncio.run(read())
