Feature: Storage that a job cannot have

  A backend need not offer every kind of storage, but it must say so.

  @GB-002 @core
  Rule: When the service cannot mount a job's storage, the backend reports failure and relays the service's cause
    Source: Google Batch ticket, "special device UUID= does not exist"

    Background:
      Given a plain job runs and succeeds
      And jobs wait a minute for their VMs

    Scenario: A mount error reaches the user
      Given the service cannot mount storage
      When a job is submitted with the first kind of storage that the backend accepts
      And the backend chooses to accept the job
      Then the job fails
      And the reason gives the service's cause

    Scenario: The ticket's mount error reaches the user
      Given the service has lost its access to snapshots
      And a job
      And the job asks for this storage:
        | name  | kind     | type        | size_gb | read_only | mount_options |
        | conda | snapshot | pd-standard | 100     | yes       | noload        |
      When the job is submitted
      And the backend chooses to accept the job
      Then the job fails
      And the reason gives the service's cause

  @GB-016 @core
  Rule: Storage that a job asks for is attached or refused, never dropped in silence
    Source: dsub issue 333; Nextflow issue 7627

    Scenario Outline: Storage is not dropped
      Given a job
      And the job asks for this storage:
        | name | kind   |
        | data | <kind> |
      When the job is submitted
      Then either the job succeeds with its storage, or it is refused and a plain job succeeds

      Examples:
        | kind      |
        | blank     |
        | local-ssd |
        | image     |
        | snapshot  |
        | existing  |
        | bucket    |
