Feature: A service that falters

  @GB-040 @resilience
  Rule: A job outlives a short outage of the service's status calls
    Source: Nextflow issue 4537

    Scenario: Status calls are unavailable for a while
      Given the service keeps jobs running
      And a job
      When the job is submitted
      And the service answers the next status call of each kind with UNAVAILABLE
      Then the job stays active
      When the service lets jobs go on
      Then the job runs and succeeds

    Scenario: Status calls are unavailable twice in a row
      Given the service keeps jobs queued
      And a job
      When the job is submitted
      And the service answers the next 2 status calls of each kind with UNAVAILABLE
      Then the job stays active
      When the service lets jobs go on
      Then the job runs and succeeds

  @GB-041 @resilience
  Rule: A job outlives a status call that times out
    Source: dsub issue 327; Nextflow issues 5778 and 6878

    Scenario: A status call exceeds its deadline
      Given the service keeps jobs running
      And a job
      When the job is submitted
      And the service answers the next status call of each kind with DEADLINE_EXCEEDED
      Then the job stays active
      When the service lets jobs go on
      Then the job runs and succeeds

  @GB-042 @resilience
  Rule: A job succeeds although the service cannot find its tasks
    Source: Nextflow issue 5422 and pull request 5690

    Scenario: A task that exists is not found
      Given the service answers every "GetTask" call with NOT_FOUND
      And a job
      When the job is submitted
      Then the job runs and succeeds

  @GB-043 @resilience
  Rule: A job's outcome does not depend on fetching its log
    Source: Snakemake's Google Batch plugin, pull request 61; Batch API reference, JobStatus.State

    Scenario: A job succeeds although its log cannot be read
      Given the service answers every "ListLogEntries" call with PERMISSION_DENIED
      And a job
      When the job is submitted
      Then the job runs and succeeds

    Scenario: A job fails although its log cannot be read
      Given the service answers every "ListLogEntries" call with PERMISSION_DENIED
      And a job with:
        | exit_status | 1 |
      When the job is submitted
      Then the job runs and fails

  @GB-044 @resilience
  Rule: A job is not created twice when the reply to its creation is lost
    Source: Batch API reference, CreateJobRequest.requestId; Cromwell pull request 7782

    Scenario: A lost reply makes no duplicate
      Given a plain job runs and succeeds
      And the service answers the next "CreateJob" call with UNAVAILABLE, after carrying it out
      And a job
      When the job is submitted
      Then the job comes to an end, having been created once

    Scenario: A creation that times out makes no duplicate
      Given the service answers the next "CreateJob" call with DEADLINE_EXCEEDED, after carrying it out
      And a job
      When the job is submitted
      Then the job comes to an end, having been created once

  @GB-045 @resilience
  Rule: A backend that repeats a creation does not fail over its own first attempt
    Source: Nextflow issue 6916 and pull request 7610

    Scenario: A repeated creation finds the job
      Given a plain job runs and succeeds
      And the service answers the next "CreateJob" call with UNAVAILABLE, after carrying it out
      And a job
      When the job is submitted
      Then if the backend repeated the call, the job succeeds

    Scenario: A creation that is repeated after a time-out finds the job
      Given the service answers the next "CreateJob" call with DEADLINE_EXCEEDED, after carrying it out
      And a job
      When the job is submitted
      Then if the backend repeated the call, the job succeeds

  @GB-046 @resilience @advisory
  Rule: A job whose creation seemed to fail is not left running unwatched
    Source: Nextflow pull request 7610. Advisory, because the API does not oblige a client to look.

    Scenario: A lost reply leaves no orphan
      Given a plain job runs and succeeds
      And the service keeps jobs running
      And the service answers the next "CreateJob" call with UNAVAILABLE, after carrying it out
      And a job
      When the job is submitted
      Then the backend follows the job to success, or has stopped it

  @GB-051 @resilience
  Rule: A creation that fails is repeated, or its error reaches the user
    Source: Batch API reference, CreateJob; Batch troubleshooting guide, on jobs that are refused at
    creation

    Scenario Outline: A failed creation is not taken for a job
      Given the service answers the next "CreateJob" call with <code>
      And a job
      When the job is submitted
      Then the job succeeds, or is refused or fails with the service's cause

      Examples:
        | code               |
        | UNAVAILABLE        |
        | DEADLINE_EXCEEDED  |
        | RESOURCE_EXHAUSTED |
        | INTERNAL           |

  @GB-052 @resilience
  Rule: A status call that fails is not taken for a job that succeeded or was cancelled
    Source: Batch API reference, GetJob and JobStatus.State; Nextflow issue 4537

    Scenario Outline: A failed status call says nothing of the job
      Given the service keeps jobs running
      And a job
      When the job is submitted
      And the service answers the next status call of each kind with <code>
      Then the job stays active, or fails with the service's cause

      Examples:
        | code               |
        | PERMISSION_DENIED  |
        | RESOURCE_EXHAUSTED |
        | INTERNAL           |

  @GB-053 @resilience
  Rule: A cancellation that fails is not reported as done
    Source: Batch API reference, CancelJob and DeleteJob; Nextflow issue 4378

    Scenario Outline: A job that runs on is not shown as cancelled
      Given the service keeps jobs running
      And a job
      When the job is submitted
      And the service answers the next stop call of each kind with <code>
      And the user tries to cancel the job
      Then the job is stopped, or stays active, or the user is told the service's cause

      Examples:
        | code              |
        | UNAVAILABLE       |
        | PERMISSION_DENIED |
