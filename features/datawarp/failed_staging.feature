Feature: A stage-out that fails or is given up

  Background:
    Given a file "data"

  @DW-051 @staging @needs-holds @needs-hurry
  Rule: A failed stage-out loses no data and shows why
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; commit 35d8e19306 (ticket 4529)

    Scenario: The buffer is kept until somebody gives it up
      Given "data_out" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      Then the user is shown DataWarp's message
      And the job keeps its buffer, with its copy of "data"
      When the job is cancelled in a hurry
      Then nothing remains allocated

  @DW-052 @staging @needs-holds
  Rule: A site can have buffers torn down when staging fails
    Source: burst_buffer.conf(5), TeardownFailure

    Scenario Outline: The buffer is freed with nobody's help
      Given the backend is configured with:
        | teardown_after_failure | true |
      And a plain job runs and succeeds
      And "<function>" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/data destination={home}/result
        """
      And the job reaches "<function>"
      Then nothing remains allocated

      Examples:
        | function |
        | data_in  |
        | data_out |

    Scenario: Without that setting, a buffer whose stage-in failed is kept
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
      And the job keeps its buffer

  @DW-053 @staging @needs-hurry
  Rule: Cancelling in a hurry frees the buffer without waiting for a stage-out
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; commit dfb899a653 (ticket 6429)

    Scenario: A running job's stage-out is skipped
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        pause
        """
      And the job's script pauses
      And the job is cancelled in a hurry
      Then the job ends as cancelled
      And nothing remains allocated
      And "data_out" was not called for the job

    Scenario: A stage-out in progress is interrupted
      Given "data_out" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      And the job is cancelled in a hurry
      Then nothing remains allocated
      And the job's buffer was torn down with --hurry
      And the job's script has run once
