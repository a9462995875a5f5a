@needs-templates
Feature: Instance templates

  A template holds more than a job can say, such as metadata and a network. So a backend must name
  it to the service, and may not copy its machine type into a policy.

  @GB-091 @core @law
  Rule: A job's VMs come from the template that it names, and from no other
    Source: Batch API reference, InstancePolicyOrTemplate.instanceTemplate; Nextflow pull request 3630

    Scenario: A job runs on a template's VM
      Given a job with:
        | template | standard |
      When the job is submitted
      Then the job runs and succeeds

    Scenario: Each job has its own template, beside its other options
      When these jobs run, one after another:
        | template | tasks | time_limit_seconds | retries | storage | exit_status |
        | spot     | 2     |                    |         |         |             |
        | standard |       | 61..86400          | 1       |         | 1..255      |
        | standard |       |                    |         | bucket  |             |
        |          |       |                    |         |         |             |
      Then each accepted job ends as its script does

  @GB-092 @core
  Rule: A job whose template does not exist is refused or fails, and does not run on another VM
    Source: Batch API reference, InstancePolicyOrTemplate.instanceTemplate

    Scenario: A job names a template that was never made
      Given a plain job runs and succeeds
      And a job with:
        | template | missing |
      When the job is submitted
      Then the job becomes failed or rejected

  @GB-093 @disks
  Rule: A disk that a job's template attaches is mounted where the job is told to find it
    Source: Batch API reference, Volume.deviceName; Nextflow pull request 3630, whose scratch disk is
    the template's

    Scenario: A job writes to its template's local SSD
      Given a job
      And the job asks for the disks of a template that attaches:
        | name    | kind      | read_only |
        | scratch | local-ssd | no        |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

    Scenario: A template's disks are told apart
      Given a job
      And the job asks for the disks of a template that attaches:
        | name   | kind     | read_only |
        | tools  | image    | yes       |
        | work   | blank    | no        |
        | genome | existing | yes       |
      When the job is submitted
      Then either the job succeeds with its storage, or it is refused and a plain job succeeds
