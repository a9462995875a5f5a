Feature: Staging that ends long after it began

  A backend may start a copy and then poll for its end, as Slurm's Lua plugin does from 24.05 on. The
  outcome must be that of one long call.

  Background:
    Given a file "data"

  @DW-160 @staging
  Rule: A copy that fails after it has begun is a failure, and shows why
    Source: Slurm's burst_buffer.lua.example, slurm_bb_test_data_in and slurm_bb_test_data_out; commit 8f98f36dfc; flux-coral2, doc/guide/dws.rst, "Workflow errors"

    Scenario: The script does not run after a stage-in that fails late
      Given "data_in" is held for the next job
      And "data_in" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      And the job reaches "data_in"
      Then the job keeps waiting
      When DataWarp lets "data_in" go on
      Then the job becomes held, failed or cancelled
      And the user is shown DataWarp's message
      And the job's script has not run

    Scenario: A stage-out that fails late is not taken for done
      Given "data_out" is held for the next job
      And "data_out" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      Then the job keeps its buffer, with its copy of "data"
      When DataWarp lets "data_out" go on
      Then the user is shown DataWarp's message

  @DW-161 @resilience @needs-holds @needs-timeouts
  Rule: The stage-in time-out limits the whole wait for a copy, and not each look at it
    Source: Slurm's burst_buffer.lua.example, slurm_bb_test_data_in; burst_buffer.conf(5), StageInTimeout

    Scenario: A job whose copy never ends is held, and leaves nothing once it is given up
      Given the backend is configured with:
        | stage-in time-out | short |
      And "data_in" hangs always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      And the job reaches "data_in"
      Then the job is held, unless the backend keeps trying "data_in"
      When the job is given up
      Then nothing remains allocated
      And the backend ends that "data_in"
