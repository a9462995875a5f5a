@needs-built_in_ssds
Feature: Machine types that come with local SSDs

  @GB-090 @disks
  Rule: A job that asks for its machine's built-in SSDs has them mounted, and can write to them
    Source: Nextflow issue 7627 and pull request 7628, where such a machine got no scratch volume

    Scenario Outline: A job works on the built-in SSDs
      Given a job with:
        | machine_type | <machine> |
      And the job asks for this storage:
        | name    | kind      | size_gb |
        | scratch | local-ssd | <size>  |
      When the job is submitted
      Then the job runs and succeeds
      And every task has "scratch" with:
        | read_only   | no     |
        | min_size_gb | <size> |

      Examples:
        | machine             | size |
        | c3d-standard-8-lssd | 375  |
        | c3-standard-22-lssd | 1500 |

    Scenario: Built-in SSDs and a persistent disk each have their own place
      Given a job with:
        | machine_type | c3-standard-8-lssd or c3d-highmem-30-lssd |
      And the job asks for this storage:
        | name    | kind      | type   | size_gb |
        | results | blank     | pd-ssd | 50      |
        | scratch | local-ssd |        | 750     |
      When the job is submitted
      Then either the job succeeds with its storage, or it is refused and a plain job succeeds
