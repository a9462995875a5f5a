Feature: Restarting the controller

  A call in progress may be ended and made again, or may outlive the restart.

  Background:
    Given a file "data"

  @DW-091 @resilience
  Rule: Reservations and waiting jobs outlive a restart
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"

    @needs-reservations
    Scenario: A waiting job later finds both its reservations
      Given a job of alice has created the reservation "alpha"
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        #DW persistentdw name=beta
        cp "$DW_PERSISTENT_STRIPED_alpha/data" "$DW_PERSISTENT_STRIPED_beta/data"
        """
      And the controller restarts
      And another job succeeds with:
        """
        #BB create_persistent name=beta capacity=1GiB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "beta" has:
        | a copy of | data |

    Scenario: A job that waits for space goes on waiting, and an ended job stays ended
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And a job with a buffer runs and succeeds
      And another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      And the controller restarts
      Then the job keeps waiting
      When the paused script is let go
      Then every job that was not cancelled succeeds in the end

  @DW-092 @resilience @slow
  Rule: A stage-in that a restart interrupts is done again before the script
    Source: Slurm commits a88a961c44 (ticket 3295) and f1df11af10 (ticket 9193)

    Scenario Outline: The job runs once, with its data
      Given "<function>" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      And the controller restarts
      And DataWarp lets "<function>" go on
      Then the job becomes succeeded in the end
      And "result" is a copy of "data"
      And nothing remains allocated

      # That a killed setup leaves no session is the fake's guess.
      @advisory
      Examples:
        | function |
        | setup    |

      Examples:
        | function |
        | data_in  |

    Scenario: Space that was set up just before the restart is not lost
      Given a pool "wlm_pool" with:
        | size | 1GiB |
      And "setup" answers late for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "setup"
      And the controller restarts
      And "setup" works again
      Then the job becomes succeeded in the end
      And "result" is a copy of "data"

  @DW-093 @resilience
  Rule: A mount that a restart interrupts is done again before the script
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"

    Scenario: The job runs once, on its buffer
      Given "pre_run" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "pre_run"
      And the controller restarts
      And DataWarp lets "pre_run" go on
      Then the job becomes succeeded in the end
      And "result" is a copy of "data"
      And nothing remains allocated

  @DW-094 @resilience
  Rule: A running job keeps its buffer through a restart
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"

    Scenario: The script goes on writing
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/early"
        pause
        cp "$DW_JOB_STRIPED/early" "$DW_JOB_STRIPED/out"
        """
      And the job's script pauses
      And the controller restarts
      And the paused script is let go
      Then the job runs and succeeds
      And "result" is a copy of "data"
      And nothing remains allocated

  @DW-095 @resilience
  Rule: A stage-out or teardown that a restart interrupts is resumed
    Source: Slurm commit 0271df11b9 (ticket 9193)

    Scenario Outline: The results arrive and the buffer is freed
      Given "<function>" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      And the controller restarts
      And DataWarp lets "<function>" go on
      Then "result" is a copy of "data"
      And nothing remains allocated
      And the job runs and succeeds

      Examples:
        | function |
        | post_run |
        | data_out |
        | teardown |

    @needs-holds
    Scenario: Results that could not be staged out are still kept
      Given "data_out" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      Then the user is shown DataWarp's message
      When the controller restarts
      Then the job keeps its buffer, with its copy of "data"

  @DW-096 @resilience @needs-ends_calls
  Rule: A controller that stops ends its calls in progress
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; commit 7b270dc6d2 (ticket 2166)

    Scenario: No stage-in is left running
      Given "data_in" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_in"
      And the controller restarts
      Then the backend ends that "data_in"
      And a plain job runs and succeeds
