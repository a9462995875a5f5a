Feature: Calls that hang

  Background:
    Given a file "data"

  @DW-081 @resilience @needs-validation_timeout @needs-rejection
  Rule: A submission whose validation hangs is rejected
    Source: burst_buffer.conf(5), ValidateTimeout

    Scenario: The submitter gets an answer
      Given the backend is configured with:
        | validation time-out | short |
      And "job_process" hangs always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job is rejected
      And the backend ends that "job_process"
      And a plain job runs and succeeds

  @DW-082 @resilience @needs-reservations @needs-holds @needs-timeouts
  Rule: A call that hangs before the script is ended after its time-out, and the job is held or tried again
    Source: burst_buffer.conf(5), OtherTimeout and StageInTimeout; Slurm commit ec45df7897 (ticket 7601)

    Scenario Outline: The call is ended and the job is held
      Given the backend is configured with:
        | <kind> time-out | short |
      And "<function>" hangs once for the next job
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      And the job reaches "<function>"
      Then the backend ends that "<function>"
      And the job becomes held or succeeded after retries
      And a plain job runs and succeeds

      Examples:
        | function          | kind     |
        | create_persistent | general  |
        | setup             | general  |
        | data_in           | stage-in |

      @needs-validation_timeout
      Examples:
        | function | kind       |
        | paths    | validation |

  @DW-083 @resilience @needs-timeouts
  Rule: A job does not wait on a hung mount beyond the general time-out
    Source: burst_buffer.conf(5), OtherTimeout; Slurm's DataWarp plugin, _start_pre_run, which applies it to this call

    Scenario: A hung pre_run is ended
      Given the backend is configured with:
        | general time-out | short |
      And "pre_run" hangs once for the next job
      And "pre_run" fails always
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "pre_run"
      Then the backend gives up on that "pre_run"
      And a plain job runs and succeeds
      And the job's script has not run

  @DW-084 @resilience @needs-timeouts
  Rule: A call that hangs after the script is ended after its time-out
    Source: burst_buffer.conf(5), OtherTimeout and StageOutTimeout

    Scenario Outline: The call is ended and others go on
      Given the backend is configured with:
        | <kind> time-out | short |
      And "<function>" hangs once for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      Then the backend ends that "<function>"
      And a plain job runs and succeeds

      Examples:
        | function | kind      |
        | post_run | general   |
        | data_out | stage-out |
        | teardown | general   |

  @DW-085 @resilience @needs-holds @needs-timeouts
  Rule: Releasing a job that a time-out held lets it run
    Source: burst_buffer.conf(5), OtherTimeout and StageInTimeout

    Scenario Outline: The job runs after its release
      Given the backend is configured with:
        | <kind> time-out | short |
      And "<function>" hangs always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      Then the backend ends that "<function>"
      And the job is held, unless the backend keeps trying "<function>"
      When "<function>" works again
      And the job is released
      Then the job runs and succeeds
      And "result" is a copy of "data"

      Examples:
        | function | kind     |
        | setup    | general  |
        | data_in  | stage-in |

    Scenario: A job whose buffer was torn down after the time-out starts afresh
      Given the backend is configured with:
        | stage-in time-out      | short |
        | teardown_after_failure | true  |
      And "data_in" hangs always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_in"
      Then the backend ends that "data_in"
      And the job is held, unless the backend keeps trying "data_in"
      And nothing remains allocated
      When "data_in" works again
      And the job is released
      Then the job becomes succeeded in the end
      And "result" is a copy of "data"

  @DW-086 @resilience @advisory
  Rule: A slow answer about one job's paths does not stall other jobs
    Source: a guess; Slurm's Burst Buffer Guide accepts this stall for its Lua plugin

    Scenario: A plain job runs meanwhile
      Given "paths" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "paths"
      Then a plain job runs and succeeds
      And that "paths" is still in progress

  @DW-099 @resilience @needs-timeouts
  Rule: A slow call is not ended by the time-out of another kind of call
    Source: burst_buffer.conf(5), OtherTimeout, StageInTimeout and StageOutTimeout

    Scenario Outline: The call takes its time, and the job succeeds
      Given the backend is configured with:
        | every time-out  | short |
        | <kind> time-out | long  |
      And "<function>" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      Then that "<function>" outlasts the short time-outs
      When DataWarp lets "<function>" go on
      Then the job runs and succeeds
      And "result" is a copy of "data"

      Examples:
        | function | kind      |
        | setup    | general   |
        | data_in  | stage-in  |
        | data_out | stage-out |
