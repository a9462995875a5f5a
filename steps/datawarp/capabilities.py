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
    "arrays": "one submission makes many tasks, each with the buffers that the script asks for",
    "placeholders": "`%j`, `%u`, `%A`, `%a` and `%%` in directives",
    "components": "a job of several components, each with directives of its own",
    "buffer_option": "a buffer can be asked for outside the script",
    "interactive": "a client can run a command as a job, and wait for it",
    "node_sizes": "a capacity in storage nodes, such as `2N`",
    "several_nodes": "a job can take two nodes",
    "reconfigure": "a running controller can take new settings",
    "failover": "a second controller can take over",
    "mail": "a user can be told when a stage-out is complete",
    "usage": "an operator is shown the size of each buffer, and what is taken of each pool",
    "refusal_causes": "a user who is refused is told by which of the site's rules",
    "polls": "the controller asks for `show_sessions` by itself, at least every two minutes",
    "outages": "jobs are accepted while DataWarp has been down since the controller started",
}

CAPABILITIES = tuple(
    Capability(name, summary, default=name in ON_BY_DEFAULT)
    for name, summary in (ON_BY_DEFAULT | OFF_BY_DEFAULT).items()
)
