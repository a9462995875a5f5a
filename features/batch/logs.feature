@needs-logs
Feature: What a script prints

  @GB-080 @core
  Rule: A script's standard output and standard error reach where the backend tells its user
    Source: dsub issue 271; Batch API reference, LogsPolicy

    Scenario: Both streams are kept
      Given a job with:
        | prints | yes |
      When the job is submitted
      Then the job runs and succeeds
      And what the script printed is where the backend tells its user

    Scenario: The streams of every task are kept
      Given a job with:
        | prints | yes  |
        | tasks  | 2..3 |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job runs and succeeds
      And what the script printed is where the backend tells its user

  @GB-081 @core
  Rule: What a script printed before it failed reaches the user too
    Source: dsub issue 271; Cromwell pull request 5288

    Scenario: Both streams outlive a failure
      Given a job with:
        | prints      | yes    |
        | exit_status | 1..125 |
      When the job is submitted
      Then the job runs and fails
      And what the script printed is where the backend tells its user
