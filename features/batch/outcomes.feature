Feature: Telling the truth about a job's outcome

  @GB-003 @core
  Rule: A job that succeeds is reported as succeeded, and has run once
    Source: Batch API reference, JobStatus.State

    Scenario: A plain job succeeds
      Given a job
      When the job is submitted
      Then the job runs and succeeds

  @GB-004 @core
  Rule: A job that has not ended is reported as active
    Source: Pulsar pull request 404, where SCHEDULED was read as complete; dsub issue 303

    Scenario Outline: A job that waits is active until it ends
      Given a job
      And the service keeps jobs <state>
      When the job is submitted
      Then the job stays active
      When the service lets jobs go on
      Then the job runs and succeeds

      Examples:
        | state     |
        | queued    |
        | scheduled |
        | running   |

    Scenario: A job is active until its last task ends
      Given a job with:
        | tasks | 2 |
      And the service keeps every task but the first running
      When the job is submitted
      And a task of the job has succeeded
      Then the job stays active
      When the service lets jobs go on
      Then the job runs and succeeds

  @GB-005 @core
  Rule: A job whose script fails is reported as failed
    Source: dsub pull request 12; Batch API reference, JobStatus.State

    Scenario: A failing script fails the job
      Given a plain job runs and succeeds
      And a job with:
        | exit_status | 1 |
      When the job is submitted
      Then the job runs and fails

    Scenario: A script that is killed, or cannot be run, fails the job
      When these jobs run, one after another:
        | exit_status | signal             |
        | 126         |                    |
        | 127         |                    |
        | 130         |                    |
        |             | SIGKILL            |
        |             | SIGTERM            |
        |             | SIGUSR1 or SIGALRM |
      Then each accepted job ends as its script does

  @GB-006 @core
  Rule: The user is told a failed script's exit status
    Source: Nextflow issue 5777, where a failure was put down to "an unknown reason"

    Scenario: The exit status is relayed
      Given a plain job runs and succeeds
      And jobs wait a minute for their VMs
      And a job with:
        | exit_status | unusual |
      When the job is submitted
      Then the job runs and fails
      And the reason gives the script's exit status

    Scenario: Small and large exit statuses are relayed
      When these jobs run, one after another:
        | exit_status |
        | 2           |
        | 3..125      |
        | 193..254    |
        | 255         |
      Then each accepted job ends as its script does
      And each reason names the exit code, or what it means

  @GB-007 @core
  Rule: A job that fails before any task exists ends, with the service's cause
    Source: Nextflow issue 5550

    Scenario: A provisioning failure ends the wait
      Given a plain job runs and succeeds
      And jobs wait a minute for their VMs
      And the service cannot provision VMs
      And a job
      When the job is submitted
      Then the job fails
      And the reason gives the service's cause

  @GB-008 @core
  Rule: A job that the service refuses is not reported as accepted, and the cause is relayed
    Source: Batch troubleshooting guide, on jobs that are refused at creation

    Scenario: A refusal reaches the user
      Given a plain job runs and succeeds
      And the service answers every "CreateJob" call with INVALID_ARGUMENT
      And a job
      When the job is submitted
      Then the job becomes rejected or failed
      And the reason gives the service's cause

    Scenario Outline: A refusal of another kind reaches the user
      Given the service answers every "CreateJob" call with <code>
      And a job
      When the job is submitted
      Then the job becomes rejected or failed
      And the reason gives the service's cause

      Examples:
        | code                |
        | PERMISSION_DENIED   |
        | NOT_FOUND           |
        | FAILED_PRECONDITION |

  @GB-009 @core
  Rule: Every task of a job runs
    Source: Batch API reference, TaskGroup.taskCount

    Scenario: Three tasks all run
      Given a job with:
        | tasks | 3 |
      When the job is submitted
      Then the job runs and succeeds

    Scenario: A dozen tasks all run
      When these jobs run, one after another:
        | tasks  |
        | 11..13 |
      Then each accepted job ends as its script does

  @GB-010 @core
  Rule: One failed task fails the job
    Source: Nextflow issue 5777; Batch API reference, JobStatus.State

    Scenario: A job fails although two of its three tasks succeed
      Given a plain job runs and succeeds
      And the service fails the second task that it starts
      And a job with:
        | tasks | 3 |
      When the job is submitted
      Then the job fails

    Scenario Outline: A job fails with its <ordinal> task
      Given the service fails the <ordinal> task that it starts
      And a job with:
        | tasks | 3 |
      When the job is submitted
      Then the job fails

      Examples:
        | ordinal |
        | first   |
        | third   |

  @GB-011 @core
  Rule: A job that outruns its time limit is stopped, and reported as failed
    Source: dsub issue 317; Nextflow pull request 2880

    Scenario: The time limit ends a long script
      Given a plain job runs and succeeds
      And a job with:
        | sleep_seconds      | 3600 |
        | time_limit_seconds | 1    |
      When the job is submitted
      Then the job becomes failed or cancelled promptly
      And the service has stopped the job

  @GB-017 @core
  Rule: A job whose task the service ends is reported as failed, whatever the code
    Source: Batch troubleshooting guide, on the exit codes 50001 to 50006; Nextflow pull request 5141

    Scenario: Each of the service's own exit codes ends the wait
      When these jobs run, one after another:
        | failures |
        | 50000    |
        | 50002    |
        | 50003    |
        | 50004    |
        | 50005    |
        | 50006    |
      Then each accepted job fails, and its script never starts

  @GB-018 @core
  Rule: The script that runs is the one that the user gave
    Source: Batch API reference, Runnable.Script.text

    Scenario: Awkward text in a script is not rewritten
      Given a job whose script holds quotes, braces and other awkward text
      When the job is submitted
      Then the job runs and succeeds
      And the script's text arrived unchanged
