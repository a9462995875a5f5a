Feature: Laws
  These are judged after every scenario of the suite, for each job that it created.

  Background:
    Given a service that runs scripts

  @GS-050 @core @law
  Rule: Jobs and tasks move only forwards, and a final state is final
    Source: Batch API reference, JobStatus.State and TaskStatus.State; Batch guide, "Cancel jobs"

    A job may be queued again before it runs, and may wait between its tasks or attempts. A task
    that may be retried can start over. Only a job that was cancelled or deleted is ever shown so.

    Scenario: One job is cancelled after its end, and another as soon as it is created
      When each transport creates a job with each of:
        | script = 'true' |
      Then each job becomes SUCCEEDED
      When each transport tries to cancel its job
      And each transport creates a job with each of:
        | script = 'sleep 3600' |
      And each transport cancels its job
      Then each job becomes CANCELLED
      And none of its tasks is running

  @GS-051 @core @law
  Rule: A job's state, its counts, its tasks, their events and the listings agree
    Source: Batch API reference, JobStatus, TaskGroupStatus.counts, TaskStatus and StatusEvent

    Any of them may lag for a while. A job that fails before a task starts need have no tasks.

    Scenario: Many tasks succeed, and a failure leaves others waiting
      Then these jobs do as they say:
        """
        group = { taskCount = "{{11..13}}", parallelism = "{{2..4}}" }
        ends = "SUCCEEDED"

        group = { taskCount = 3, parallelism = 1 }
        task.maxRetryCount = 1
        script = 'test "$BATCH_TASK_INDEX" != {{0..1}} || exit 41'
        ends = "FAILED with 41"
        """

  @GS-052 @core @law
  Rule: A job comes back as it was sent, under a name and a uid of its own
    Source: Batch API reference, Job and JobStatus.InstanceStatus; Google's AIP-129

    The service may add labels, variables and locations, and fill in defaults. Where the reference
    states a default, only that one. VMs that the job's status describes are as the job asked.

    Scenario: Each member of a job is sent, and left out, beside every other
      When jobs are created in which each of these choices meets every other:
        | job.priority = "{{1..99}}"                                                                  |
        | job.labels = { team = "{{name}}", empty = "", a-b_9 = "0_-" }                               |
        | job.logsPolicy.destination = "CLOUD_LOGGING"                                                |
        | job.allocationPolicy.labels.cost = "{{name}}"                                               |
        | job.allocationPolicy.tags = ["{{name}}"]                                                    |
        | job.allocationPolicy.location.allowedLocations = ["zones/us-central1-a"]                    |
        | instance.machineType = "c2-standard-4"                                                      |
        | instance.provisioningModel = "SPOT"                                                         |
        | instance.bootDisk = { type = "pd-ssd", sizeGb = "{{50..200}}" }                             |
        | group.taskCount = 2                                                                         |
        | group.parallelism = 1                                                                       |
        | group.taskCountPerNode = 1                                                                  |
        | task.computeResource = { cpuMilli = "{{250..1999}}", memoryMib = "{{16..1999}}" }           |
        | task.maxRunDuration = "{{600..86400}}.500s"                                                 |
        | task.maxRetryCount = "{{1..10}}"                                                            |
        | task.environment.variables.NAME = "{{name}} é"                                              |
        | task.runnables = [{ script.text = "true", displayName = "{{name}}", labels.step = "only" }] |
      Then every job so far becomes SUCCEEDED

  @GS-053 @core @law
  Rule: Each runnable runs exactly when its flags say so, and no task more often than its job allows
    Source: Batch API reference, Runnable, TaskSpec.runnables, TaskSpec.maxRetryCount and TaskExecution

    Attempts are counted in every task's events. Runnables are judged where they leave a trace.

    Scenario: Each ending of a runnable meets each flag
      When jobs are created in which each ending of a runnable meets each flag
      # In a drawn job, an earlier failure may hide what these show.
      And jobs are created with these runnables:
        | is killed ignoreExitStatus, exits, succeeds ignoreExitStatus |
      Then each runnable ran exactly when its flags say so

  @GS-054 @core @law @slow
  Rule: A job's times are true, and no time limit runs out early
    Source: Batch API reference, Job.createTime, Job.updateTime, JobStatus.runDuration and TaskSpec.maxRunDuration

    Scenario: A task and then a runnable use up their time
      Then these jobs do as they say:
        """
        task.maxRunDuration = "4s"
        script = 'sleep 3600'
        ends = "FAILED with 50005"
        """
      And these jobs do as they say:
        """
        task.runnables = [{ script.text = 'sleep 3600', timeout = "1.9s" }]
        ends = "FAILED with 50005"
        """
