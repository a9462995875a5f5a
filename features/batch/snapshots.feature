Feature: Disks made from snapshots

  @GB-001 @snapshots
  Rule: A job that asks for a disk from a snapshot sees the snapshot's files in every task
    Source: Google Batch ticket, "special device UUID= does not exist"

    Scenario: The ticket's job reads its snapshot
      Given a plain job runs and succeeds
      And a job with:
        | tasks        | 4             |
        | machine_type | c2-standard-4 |
      And the job asks for this storage:
        | name  | kind     | type        | size_gb | read_only | mount_options |
        | conda | snapshot | pd-standard | 100     | yes       | noload        |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

  @GB-030 @snapshots
  Rule: A snapshot's disk can be written unless the job asks for it read-only
    Source: Batch API reference, Volume.mountOptions; the Google Batch ticket's "ro"

    Scenario: A read-only disk refuses writes
      Given a job
      And the job asks for this storage:
        | name  | kind     | read_only |
        | conda | snapshot | yes       |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage
      And every task has "conda" with:
        | read_only | yes |

    Scenario: A writable disk takes writes
      Given a job
      And the job asks for this storage:
        | name  | kind     | read_only |
        | conda | snapshot | no        |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage
      And every task has "conda" with:
        | read_only | no |

  @GB-031 @snapshots
  Rule: A disk is mounted with the job's mount options
    Source: Batch API reference, Volume.mountOptions; the Google Batch ticket's "noload"

    Scenario: A disk is mounted with noload
      Given a job
      And the job asks for this storage:
        | name  | kind     | read_only | mount_options |
        | conda | snapshot | yes       | noload        |
      When the job is submitted
      Then the job runs and succeeds
      And every task has "conda" with:
        | mount_option | noload |

  @GB-032 @snapshots
  Rule: Each disk comes from the snapshot that the job names for it
    Source: Batch API reference, AllocationPolicy.Disk and Volume.deviceName

    Scenario: Two snapshots are not mixed up
      Given a job
      And the job asks for this storage:
        | name   | kind     |
        | conda  | snapshot |
        | genome | snapshot |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

  @GB-033 @snapshots
  Rule: A job whose snapshot cannot be read does not run on a blank disk instead
    Source: Google Batch ticket, where the same job worked with a blank disk

    Scenario: An unreadable snapshot fails the job
      Given a plain job runs and succeeds
      And the service has lost its access to snapshots
      And a job
      And the job asks for this storage:
        | name  | kind     |
        | conda | snapshot |
      When the job is submitted
      Then the job fails
      And the job's script has not run
