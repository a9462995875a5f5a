Feature: Cancelling and deleting jobs

  Background:
    Given a service that runs scripts

  @GS-011 @core
  Rule: A cancelled job ends as CANCELLED, with its tasks stopped
    Source: Batch API reference, jobs.cancel and JobStatus.State

    Scenario: One of two running jobs is cancelled
      When each transport creates a job with each of:
        | script = 'sleep 3600' |
        | script = 'sleep 3600' |
      Then each job becomes RUNNING
      When each transport cancels its job
      Then each job becomes CANCELLED
      And none of its tasks is running
      And the job before it becomes RUNNING
      # Neither a retry nor a waiting task takes the place of one that was stopped.
      When each transport creates the job:
        """
        group = { taskCount = 2, parallelism = 1 }
        task.maxRetryCount = 2
        script = 'sleep 3600'
        """
      Then each job becomes RUNNING
      When each transport cancels its job
      Then each job becomes CANCELLED
      And none of its tasks is running

  @GS-012 @core
  Rule: A deleted job is gone
    Source: Batch guide, "View jobs and tasks" and "Cancel jobs"; Google's AIP-135

    Scenario: One of two finished jobs is deleted
      When each transport creates a job with each of:
        | script = 'true' |
        | script = 'true' |
      Then each job becomes SUCCEEDED
      When each transport deletes its job
      Then each job is gone
      And the job before it becomes SUCCEEDED
      When each transport creates a job with each of:
        | script = 'sleep 3600' |
      Then each job becomes RUNNING
      When each transport deletes its job
      Then each job is gone
