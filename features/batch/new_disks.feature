Feature: Blank disks

  @GB-020 @disks
  Rule: A blank disk is mounted where the job is told to find it, and can be written
    Source: Nextflow issue 3095, where the disk was attached and the work happened elsewhere

    Scenario: A job writes to its blank disk
      Given a job
      And the job asks for this storage:
        | name    | kind  |
        | scratch | blank |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage
      And every task has "scratch" with:
        | read_only | no |

  @GB-021 @disks
  Rule: A disk is at least as large as the job asked
    Source: Nextflow issues 1331 and 3776; Cromwell pull request 5224

    Scenario Outline: A disk has the size that was asked for
      Given a job with:
        | machine_type | n1-standard-4 |
      And the job asks for this storage:
        | name    | kind   | size_gb |
        | scratch | <kind> | <size>  |
      When the job is submitted
      Then the job runs and succeeds
      And every task has "scratch" with:
        | min_size_gb | <size> |

      Examples:
        | kind      | size |
        | blank     | 730  |
        | local-ssd | 400  |

  @GB-022 @disks
  Rule: A disk is of the type that the job asked for
    Source: Nextflow issue 1444; dsub issue 73

    Scenario: A job gets an SSD persistent disk
      Given a job
      And the job asks for this storage:
        | name    | kind  | type   |
        | scratch | blank | pd-ssd |
      When the job is submitted
      Then the job runs and succeeds
      And every task has "scratch" with:
        | type | pd-ssd |

  @GB-023 @disks
  Rule: The disks that the backend adds of its own suit the job's machine
    Source: dsub issues 301 and 310, where a pd-standard boot disk kept newer machines from starting

    Scenario: A job runs on a machine that takes no standard disk
      Given a job with:
        | machine_type | c3-standard-8 |
      And the job asks for this storage:
        | name    | kind  | type   |
        | scratch | blank | pd-ssd |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

  @GB-024 @disks @advisory
  Rule: A job gets a number of local SSDs that its machine allows
    Source: Nextflow issue 3948. Advisory, because a backend may leave the number to its user.

    Scenario: A small request runs on a machine that needs two local SSDs
      Given a job with:
        | machine_type | n2-standard-16 |
      And the job asks for this storage:
        | name    | kind      | size_gb |
        | scratch | local-ssd | 100     |
      When the job is submitted
      Then the job runs and succeeds
      And every task has its storage

    Scenario: The smallest machine of each size class gets enough local SSDs
      When these jobs run, one after another:
        | machine_type                         | storage   | size_gb   | failures |
        | n2-standard-4 or c2-standard-4       | local-ssd | 751..1125 | 50000    |
        | n2-custom-12-24576 or c2-standard-16 | local-ssd | 1..375    | 50000    |
        | n2-custom-22-45056 or c2-standard-30 | local-ssd | 1..750    | 50000    |
        | n2-highcpu-48 or c2-standard-60      | local-ssd | 1..1500   | 50000    |
        | n2-highmem-96                        | local-ssd | 1..3000   | 50000    |
      Then each accepted job fails, and its script never starts
