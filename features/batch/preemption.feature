Feature: Spot VMs and retries

  @GB-047 @resilience
  Rule: The user is told that a job failed because it was preempted
    Source: Nextflow issue 4410; Cromwell issue 7407

    Scenario: Preemption is named as the cause
      Given a plain job runs and succeeds
      And jobs wait a minute for their VMs
      And the service preempts the first task that it starts
      And a job with:
        | spot | yes |
      When the job is submitted
      Then the job fails naming preemption, or is run again and succeeds

  @GB-048 @resilience
  Rule: A preempted job that asked for retries is run again
    Source: Cromwell pull request 7684; Batch API reference, TaskSpec.maxRetryCount

    Scenario: A job survives preemption
      Given the service preempts the first task that it starts
      And a job with:
        | spot    | yes |
        | retries | 1   |
      When the job is submitted
      Then the job runs and succeeds

    Scenario: A preempted job is active while it runs again
      Given the service preempts the first task that it starts
      And the service keeps jobs running
      And a job with:
        | spot    | yes |
        | retries | 1   |
      When the job is submitted
      Then the job stays active

    Scenario: A job survives as many preemptions as it asked to
      When these jobs run, one after another:
        | spot | retries | preemption_retries | failures          |
        | yes  |         | 1                  | 50001             |
        | yes  |         | 3                  | 50001 50001 50001 |
        | yes  | 2       | 1                  | 50001 50001       |
      Then each accepted job ends as its script does

  @GB-049 @resilience
  Rule: An ordinary failure is not retried as if it were preemption
    Source: Cromwell issue 7489

    Scenario: A failing script runs once on a Spot VM
      Given a plain job runs and succeeds
      And a job with:
        | exit_status        | 1   |
        | spot               | yes |
        | preemption_retries | 2   |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job fails after one attempt

    Scenario: No other failure of the service's is retried as preemption
      When these jobs run, one after another:
        | spot | preemption_retries | failures    |
        | yes  | 1..10              | 50000       |
        | yes  | 1..10              | 50002       |
        | yes  | 1..10              | 50003       |
        | yes  | 1..10              | 50004       |
        | yes  | 1..10              | 50005       |
        | yes  | 2..10              | 50001 50006 |
      Then each accepted job fails, and its script never starts

  @GB-050 @resilience
  Rule: The user is told why the service ended a task
    Source: Nextflow issue 5048 and pull request 5141

    Scenario: Each of the service's reasons is relayed
      Given jobs wait a minute for their VMs
      When these jobs run, one after another:
        | failures |
        | 50002    |
        | 50003    |
        | 50004    |
        | 50005    |
        | 50006    |
      Then each accepted job fails, and its script never starts
      And each reason names the exit code, or what it means
