Feature: Images, existing disks and buckets

  @GB-025 @disks
  Rule: A job that asks for a disk from an image sees the image's files in every task
    Source: Google Batch ticket, whose workaround this is; Cromwell issue 7503

    Scenario: Two tasks read an image
      Given a job with:
        | tasks | 2 |
      And the job asks for this storage:
        | name      | kind  |
        | reference | image |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

  @GB-026 @disks
  Rule: A job that asks for an existing disk sees its files, and cannot change them
    Source: dsub issues 132 and 333; Batch API reference, Volume.mountOptions

    Scenario: A job reads an existing disk
      Given a job
      And the job asks for this storage:
        | name      | kind     |
        | reference | existing |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage
      And every task has "reference" with:
        | read_only | yes |

  @GB-027 @disks
  Rule: A job that asks for several kinds of storage finds each in its own place
    Source: Nextflow issue 7627; Batch API reference, TaskSpec.volumes

    Scenario: A blank disk and a bucket are both mounted
      Given a job
      And the job asks for this storage:
        | name    | kind   |
        | scratch | blank  |
        | inputs  | bucket |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

  @GB-028 @disks
  Rule: A bucket that a job asks for read-only cannot be written
    Source: dsub issue 290, and the read-only bucket mounts of its manual

    Scenario: A job cannot write to its input bucket
      Given a job
      And the job asks for this storage:
        | name   | kind   | read_only |
        | inputs | bucket | yes       |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage
      And every task has "inputs" with:
        | read_only | yes |

  @GB-029 @disks
  Rule: A requester-pays bucket is mounted with the job's billing project
    Source: dsub issue 309; Nextflow issue 4780

    Scenario: A job reads a requester-pays bucket
      Given a job
      And the job asks for this storage:
        | name   | kind   | requester_pays |
        | inputs | bucket | yes            |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

    Scenario: Another project pays for the bucket
      Given a job
      And the job asks for this storage:
        | name   | kind   | requester_pays | billing_project | read_only |
        | inputs | bucket | yes            | paying-project  | yes       |
      When the job is submitted
      Then either the job succeeds with its storage, or it is refused and a plain job succeeds

  @GB-034 @disks
  Rule: A bucket that a job asks to write to can be written by its script
    Source: Nextflow issue 4880, where the script's user was not the mount's, and pull request 4332,
    where the service refused the mount's options

    A backend may offer only read-only buckets.

    Scenario: A job writes to its output bucket
      When these jobs run, one after another:
        | storage | read_only |
        | bucket  | no        |
      Then each accepted job ends as its script does
