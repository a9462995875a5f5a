Feature: Cancellation

  Background:
    Given a plain job runs and succeeds

  @GB-012 @core
  Rule: Cancelling a job stops it at the service
    Source: Nextflow issue 4378; Cromwell issue 3758

    Scenario Outline: A cancelled job stops
      Given the service keeps jobs <state>
      And a job
      When the job is submitted
      And the job is cancelled
      Then the job ends as cancelled
      And the service has stopped the job

      Examples:
        | state     |
        | queued    |
        | running   |
        | scheduled |

    Scenario: A cancelled job of several tasks stops, and is not retried
      Given the service keeps jobs running
      And a job with:
        | tasks   | 3 |
        | retries | 1 |
      When the job is submitted
      And the backend chooses to accept the job
      And the job is cancelled
      Then the job ends as cancelled
      And the service has stopped the job

    Scenario: A job that is cancelled straight after its submission stops
      Given the service keeps jobs queued
      And a job
      When the job is submitted and cancelled at once
      Then the job ends as cancelled
      And the service has stopped the job, or never gets it

  @GB-013 @core
  Rule: Cancelling a job leaves the user's other jobs alone
    Source: Batch API reference, CancelJob and DeleteJob, which each name one job

    Scenario: Another job outlives the cancellation
      Given the service keeps jobs running
      And another job is submitted
      And a job
      When the job is submitted
      And the job is cancelled
      Then the job ends as cancelled
      And the service has stopped the job
      When the service lets jobs go on
      Then the other job runs and succeeds

    Scenario: A later job outlives the cancellation
      Given the service keeps jobs queued
      And a job
      When the job is submitted
      And another job is submitted
      And the job is cancelled
      Then the job ends as cancelled
      And the service has stopped the job
      When the service lets jobs go on
      Then the other job runs and succeeds

  @GB-014 @core
  Rule: A job that someone else cancels ends, and is not reported as succeeded
    Source: Batch API reference, JobStatus.State.CANCELLED; Cromwell pull request 7797

    Scenario: An operator's cancellation ends the wait
      Given the service keeps jobs running
      And a job
      When the job is submitted
      And an operator cancels the job at the service
      Then the job becomes failed or cancelled promptly

    Scenario: A slow cancellation of a job that never started is no success
      Given the service keeps jobs queued
      And the service is slow to cancel and delete jobs
      And a job
      When the job is submitted
      And an operator cancels the job at the service
      Then the job is not reported as succeeded
      When the service lets jobs go on
      Then the job becomes failed or cancelled promptly

  @GB-015 @core
  Rule: A job that someone else deletes ends, and is not reported as succeeded
    Source: Batch API reference, DeleteJob and JobStatus.State.DELETION_IN_PROGRESS

    Scenario: An operator's deletion ends the wait
      Given the service keeps jobs running
      And a job
      When the job is submitted
      And an operator deletes the job at the service
      Then the job becomes failed or cancelled promptly

    Scenario: A slow deletion of a job that never started is no success
      Given the service keeps jobs queued
      And the service is slow to cancel and delete jobs
      And a job
      When the job is submitted
      And an operator deletes the job at the service
      Then the job is not reported as succeeded
      When the service lets jobs go on
      Then the job becomes failed or cancelled promptly

  @GB-019 @core @advisory
  Rule: Cancelling a job that has ended does not change its outcome
    Source: Batch API reference, JobStatus.State. Advisory, because a backend may cancel by
    deleting, which the API allows in any state.

    Scenario: A job that has succeeded stays so
      Given a job
      When the job is submitted
      Then the job runs and succeeds
      When the user tries to cancel the job
      Then the job runs and succeeds
