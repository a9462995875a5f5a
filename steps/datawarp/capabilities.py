"""What a correct workload manager may lack."""

from mountproof.catalog.suite import Capability

ON_BY_DEFAULT = {
    "reservations": "buffers that outlive a job",
    "default_pool": "a configured pool for requests that name none",
    "swap": "swap space in a job's buffer",
    "rejection": "an invalid request is refused at submission",
    "holds": "a failure holds the job and keeps its buffer, until an operator acts",
    "hurry": "a second kind of cancellation, which alone gives up a job's results",
    "requeue": "a running job can be queued again",
    "dependencies": "a job can wait for another's stage-out",
    "access_lists": "a site chooses who may use buffers, and who may manage reservations",
    "private_data": "a site can hide users' buffers from each other",
    "timeouts": "configured time-outs for staging and for other calls",
    "validation_timeout": "a configured time-out for `job_process` and `paths`",
    "ends_calls": "a controller that stops ends its calls in progress",
    "orphans": "a controller that starts tears down the buffers of unknown jobs",
}

OFF_BY_DEFAULT = {
    "hooks": "calls go through a script, whose hooks a scenario can break",
}

CAPABILITIES = tuple(
    Capability(name, summary, default=name in ON_BY_DEFAULT)
    for name, summary in (ON_BY_DEFAULT | OFF_BY_DEFAULT).items()
)
