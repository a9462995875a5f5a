@needs-arrays
Feature: Job arrays

  Background:
    Given a file "data"

  @DW-120 @core
  Rule: Each task of an array has a buffer of its own
    Source: Slurm commits 20b41cedec, 464527aec0 and 4fa811f89a

    Scenario: Every task is staged in, and runs on its own buffer
      When an array of 3 tasks is submitted with:
        """
        #DW jobdw capacity=2GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        cmp {home}/data "$DW_JOB_STRIPED/data"
        rm "$DW_JOB_STRIPED/data"
        """
      Then every job that was not cancelled succeeds in the end
      And each task had a buffer of its own
      And nothing remains allocated

    Scenario: Tasks take turns in a pool that has room for one
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      When an array of 2 tasks is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      Then every job that was not cancelled succeeds in the end
      And nothing remains allocated

  @DW-121 @core
  Rule: Cancelling one task leaves the others their buffers
    Source: Slurm's Job Array Support, "Scancel Command Use"; commit 20b41cedec

    Scenario: The other task still reads what it wrote
      When an array of 2 tasks is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        cp {home}/data "$DW_JOB_STRIPED/data"
        pause
        cmp {home}/data "$DW_JOB_STRIPED/data"
        """
      And the script of every task pauses
      And the job is cancelled
      Then the job ends as cancelled
      And the number of mounted buffers becomes 1
      When the paused script is let go
      Then every job that was not cancelled succeeds in the end
      And nothing remains allocated
