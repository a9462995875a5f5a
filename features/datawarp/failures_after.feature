Feature: Calls that fail after the script

  @DW-078 @resilience @needs-holds
  Rule: A call that fails after the script loses no data, and shows why
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"; burst_buffer.conf(5), TeardownFailure

    Scenario: The buffer is kept with its results
      Given a file "data"
      And "post_run" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "post_run"
      Then the user is shown DataWarp's message
      And the job keeps its buffer, with its copy of "data"

    @needs-hurry
    Scenario Outline: The results are kept however the call ends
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
      Then the job keeps its buffer, with its copy of "data"
      When "<function>" works again
      And the job is cancelled in a hurry
      Then nothing remains allocated

      Examples:
        | function | ends           |
        | post_run | is killed      |
        | data_out | fails silently |

  @DW-079 @resilience
  Rule: A failed teardown is repeated until it succeeds
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; commit 789f5c7edb (ticket 2143)

    Scenario: Two failures leak nothing
      Given "teardown" fails twice for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "teardown"
      Then nothing remains allocated
      And the job runs and succeeds

    Scenario Outline: It is repeated however it ended
      Given "teardown" <ends> for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "teardown"
      And "teardown" works again
      Then nothing remains allocated

      Examples:
        | ends           |
        | is killed      |
        | fails silently |

  @DW-080 @resilience
  Rule: A buffer that is already gone counts as torn down
    Source: Slurm commit 49e4ac00d9 (ticket 1947)

    Scenario: The job ends and its space is used again
      Given a pool "wlm_pool" with:
        | size | 1GiB |
      And "teardown" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "teardown"
      And an administrator destroys the job's buffer
      And DataWarp lets "teardown" go on
      Then the job runs and succeeds
      And a job with a buffer runs and succeeds

  @DW-118 @resilience @advisory @slow
  Rule: The space of a buffer that cannot be torn down is not handed out
    Source: Slurm's Burst Buffer Guide, "Burst Buffer Resources"; but it also says that the Lua plugin gives a teardown up after three tries

    Scenario: A job goes on waiting, however often the teardown fails
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And "teardown" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      And the job reaches "teardown"
      And a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      And the backend has time to ask for "teardown" 3 times
      Then the job keeps waiting
