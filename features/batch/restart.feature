@needs-restart
Feature: A backend that is restarted

  Background:
    Given the backend keeps its state on disk

  @GB-085 @resilience
  Rule: A backend that is restarted finds its job again, and does not run it twice
    Source: Cromwell pull request 7498 and issue 2111

    Scenario Outline: A job outlives its backend
      Given the service keeps jobs <state>
      And a job
      When the job is submitted
      Then the job stays active
      When the backend is killed
      And the backend is started again
      Then the job stays active
      When the service lets jobs go on
      Then the job runs and succeeds

      Examples:
        | state   |
        | queued  |
        | running |

  @GB-086 @resilience
  Rule: A job from before a restart can be cancelled
    Source: Cromwell pull request 7498 and issue 3758

    Scenario: A job that was found again stops
      Given the service keeps jobs running
      And a job
      When the job is submitted
      Then the job stays active
      When the backend is killed
      And the backend is started again
      Then the job stays active
      When the job is cancelled
      Then the job ends as cancelled
      And the service has stopped the job

  @GB-087 @resilience @advisory
  Rule: A job that ends while its backend is down is reported as it ended, and is not run again
    Source: Cromwell issues 588 and 2111. Advisory, because a backend may take a restart for its
    user's wish to run again whatever is not known to have succeeded.

    Scenario: A job succeeds while its backend is down
      Given the service keeps jobs running
      And a job
      When the job is submitted
      Then the job stays active
      When the backend is killed
      And the service lets jobs go on
      Then the job ends at the service
      When the backend is started again
      Then the job runs and succeeds

    Scenario: A job fails while its backend is down
      Given the service keeps jobs running
      And a job with:
        | exit_status | 1..125 |
      When the job is submitted
      Then the job stays active
      When the backend is killed
      And the service lets jobs go on
      Then the job ends at the service
      When the backend is started again
      Then the job runs and fails
