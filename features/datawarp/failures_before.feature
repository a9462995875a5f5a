Feature: Calls that fail before the script

  @DW-070 @resilience @needs-holds
  Rule: A job whose space cannot be allocated is held, and shows why
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"

    @needs-reservations
    Scenario Outline: The job is held and others go on
      Given "<function>" fails always
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job becomes held
      And the job's script has not run
      And the user is shown DataWarp's message
      When "<function>" works again
      Then a job with a buffer runs and succeeds

      Examples:
        | function          |
        | create_persistent |
        | setup             |

    Scenario: Its space is free again once it is given up
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And "setup" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """
      Then the job becomes held
      And the job's script has not run
      When the job is given up
      Then another job succeeds in the end with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """

  @DW-071 @resilience @needs-holds
  Rule: A job whose paths are unknown is held, and the backend carries on
    Source: Slurm commit 733b57dc3f (ticket 3504)

    Scenario: The script does not run without its variables
      Given "paths" fails always
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job becomes held
      And the job's script has not run
      When "paths" works again
      Then a job with a buffer runs and succeeds
      When the job is given up
      Then nothing remains allocated

  @DW-072 @resilience
  Rule: A script does not start when its buffer cannot be mounted
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; commit b7c87f58c2 (ticket 5800); flux-coral2, doc/guide/dws.rst

    Scenario: The buffer is torn down and the script never runs
      Given "pre_run" fails always
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "pre_run"
      Then a plain job runs and succeeds
      And nothing remains allocated
      And the job's script has not run

  @DW-073 @resilience
  Rule: A job can be cancelled while its mount is failing
    Source: Slurm commit 5a48207e26 (ticket 2587)

    Scenario: The job ends and its buffer is freed
      Given "pre_run" is held for the next job
      And "pre_run" fails always
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "pre_run"
      And the job is cancelled
      And DataWarp lets "pre_run" go on
      Then the job ends as cancelled
      And nothing remains allocated
      And a plain job runs and succeeds
      And the job's script has not run

  @DW-074 @resilience
  Rule: A job does not depend on the report of its buffer's real size
    Source: Slurm's DataWarp plugin, _start_stage_in

    Scenario Outline: The job runs all the same
      Given "real_size" <misbehaves>
      Then a job with a buffer runs and succeeds
      And nothing remains allocated

      Examples:
        | misbehaves                    |
        | fails always                  |
        | exits 0 and prints 'nonsense' |

  @DW-075 @resilience @advisory @needs-reservations @needs-holds
  Rule: Releasing a job that a failure held lets it run
    Source: a guess; burst_buffer.conf(5) speaks of releasing only after a time-out

    Scenario Outline: The second attempt succeeds
      Given a file "data"
      And "<function>" fails always
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      Then the job becomes held
      And the job's script has not run
      When "<function>" works again
      And the job is released
      Then the job runs and succeeds
      And the reservation "alpha" is all that remains allocated

      Examples:
        | function          |
        | create_persistent |
        | setup             |
        | data_in           |
        | paths             |

  @DW-076 @resilience @advisory @slow @needs-holds
  Rule: One failed mount does not leave a job waiting for ever
    Source: Slurm's Burst Buffer Guide says held; commits 9d9b683231 and 8f667db415 (ticket 2621) say retried

    Scenario: The job is held or tried again
      Given a plain job runs and succeeds
      And "pre_run" fails once for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "pre_run"
      Then the job becomes held or succeeded after retries

  @DW-077 @resilience @advisory @needs-reservations
  Rule: A creation that reports nothing created does not leave its job waiting for ever
    Source: a guess; no source shows DataWarp answering so

    Scenario: The job gets an answer
      Given a plain job runs and succeeds
      And "create_persistent" exits 0 and prints 'nothing to do'
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        """
      And the job reaches "create_persistent"
      Then the job becomes rejected, held, failed or succeeded promptly

  @DW-097 @resilience
  Rule: However a call before the script fails, the script does not start
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"; its DataWarp plugin, which takes any end but exit status 0 for a failure

    Scenario Outline: The job does not run, and leaves nothing once it is given up
      Given a file "data"
      And "<function>" <ends> for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      Then the job's script does not start
      When the job is given up
      Then nothing remains allocated

      Examples:
        | function | ends            |
        | setup    | fails on stdout |
        | data_in  | is killed       |
        | data_in  | fails silently  |
        | paths    | fails silently  |
        | pre_run  | is killed       |

    # Slurm forgives these words whatever the script stages, and says so in commit 859f6c82b0.
    @advisory
    Scenario: A lost session is a failure when there is data to stage in
      Given a file "data"
      And "data_in" answers that it has no matching session
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_in"
      Then the job's script does not start

    @needs-reservations
    Scenario: A job does not run while its reservation cannot be destroyed
      Given a job of alice has created the reservation "alpha"
      And the reservation "alpha" cannot be torn down
      When a job is submitted with:
        """
        #BB destroy_persistent name=alpha
        """
      And the job reaches "teardown"
      Then the job's script does not start
