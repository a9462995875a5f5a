Feature: Cancelling a job in each phase

  Background:
    Given a file "data"

  @DW-055 @staging
  Rule: A job that is cancelled before its script never runs, and leaves nothing
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"

    Scenario Outline: The job is cancelled during a call that then goes on
      Given a pool "wlm_pool" with:
        | size | 1GiB |
      And "<function>" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      And the job is <cancelled>
      And a plain job runs and succeeds
      And DataWarp lets "<function>" go on
      Then the job ends as cancelled
      And another job succeeds in the end with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And nothing remains allocated
      And the job's script has not run

      Examples:
        | function | cancelled |
        | setup    | cancelled |
        | pre_run  | cancelled |

      @needs-hurry
      Examples:
        | function | cancelled            |
        | data_in  | cancelled in a hurry |

    Scenario: The job is cancelled when its buffer exists, and DataWarp has yet to say so
      Given "setup" answers late for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "setup"
      And the job is cancelled
      And a plain job runs and succeeds
      And "setup" works again
      Then the job ends as cancelled
      And nothing remains allocated
      And the job's script has not run

    @needs-holds
    Scenario: A job that a failure held is cancelled
      Given "data_in" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      Then the job becomes held
      And the job's script has not run
      When the job is cancelled
      Then the job ends as cancelled
      And nothing remains allocated

  @DW-056 @staging @needs-hurry
  Rule: A cancellation after the script loses no results, unless it is in a hurry
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"

    Scenario Outline: The results arrive all the same
      Given "<function>" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      And the job is cancelled
      And a plain job runs and succeeds
      And DataWarp lets "<function>" go on
      Then "result" is a copy of "data"
      And nothing remains allocated
      And the job becomes succeeded, failed or cancelled after retries

      Examples:
        | function |
        | post_run |
        | data_out |
        | teardown |

    Scenario: A second cancellation is no hurry
      Given "data_out" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        pause
        """
      And the job's script pauses
      And the job is cancelled
      And the job reaches "data_out"
      And the job is cancelled
      And a plain job runs and succeeds
      And DataWarp lets "data_out" go on
      Then "result" is a copy of "data"
      And the job ends as cancelled
