Feature: Staging out

  Background:
    Given a file "data"

  @DW-046 @staging
  Rule: Results leave the buffer before it is freed
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; OpenPBS design PP-1128

    Scenario: A file and a directory are delivered
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        #DW stage_out type=directory source=$DW_JOB_STRIPED/tree destination={home}/tree
        mkdir -p "$DW_JOB_STRIPED/tree/deep"
        cp {home}/data "$DW_JOB_STRIPED/out"
        cp {home}/data "$DW_JOB_STRIPED/tree/deep/leaf"
        """
      Then the job runs and succeeds
      And "result" is a copy of "data"
      And "tree/deep/leaf" is a copy of "data"
      And nothing remains allocated

  @DW-047 @staging
  Rule: Results are staged out however the script ends
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; OpenPBS design PP-1128

    Scenario: A failed job's results are delivered
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        exit 3
        """
      Then the job runs and fails
      And "result" is a copy of "data"
      And nothing remains allocated

    Scenario: A cancelled job's results are delivered
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        pause
        """
      And the job's script pauses
      And the job is cancelled
      Then the job ends as cancelled
      And "result" is a copy of "data"
      And nothing remains allocated

  @DW-048 @staging
  Rule: A buffer is unmounted before its stage-out
    Source: Slurm commit 2782d824bc; OpenPBS design PP-1128

    Scenario: Nothing can write while the data leaves
      Given "data_out" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      Then the job's buffer is no longer mounted
      When DataWarp lets "data_out" go on
      Then the job runs and succeeds
      And "result" is a copy of "data"

  @DW-049 @staging @needs-dependencies
  Rule: A job can be made to wait for the stage-out of the job before it
    Source: Slurm's Burst Buffer Guide, "Job Dependencies"; commits 0c7b30fe21 and 3d4baee9c6 (ticket 4675)

    Scenario: The second job stages in what the first staged out
      Given "data_out" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      And a job that is to wait for its stage-out is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/result destination=$DW_JOB_STRIPED/in
        cp "$DW_JOB_STRIPED/in" {home}/seen
        """
      Then the job keeps waiting
      When DataWarp lets "data_out" go on
      Then the job runs and succeeds
      And "seen" is a copy of "data"

    Scenario: It waits while the first job still runs
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        pause
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job's script pauses
      And a job that is to wait for its stage-out is submitted with:
        """
        cp {home}/result {home}/seen
        """
      Then the job keeps waiting
      When the paused script is let go
      Then the job becomes succeeded in the end
      And "seen" is a copy of "data"

    Scenario: It starts if the first job has long been staged out
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        """
      Then the job runs and succeeds
      And nothing remains allocated
      When a job that is to wait for its stage-out is submitted with:
        """
        cp {home}/result {home}/seen
        """
      Then the job becomes succeeded in the end
      And "seen" is a copy of "data"

    @slow @needs-requeue
    Scenario: It waits for the second run of a job that is requeued
      Given "teardown" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        pause
        """
      And the job's script pauses
      And the job is requeued
      And the job reaches "teardown"
      And a job that is to wait for its stage-out is submitted with:
        """
        true
        """
      Then the job keeps waiting
      When the paused script is let go
      And DataWarp lets "teardown" go on
      Then the job becomes succeeded in the end

  @DW-050 @staging @slow @needs-requeue
  Rule: A requeued job waits for its stage-out, and then stages in afresh
    Source: Slurm commit 3bb2e602bf (ticket 2584)

    Scenario: The second run reads what the first one staged out
      Given a file "state"
      And "data_out" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/state destination=$DW_JOB_STRIPED/in
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/state
        cp "$DW_JOB_STRIPED/in" {home}/seen
        cp {home}/data "$DW_JOB_STRIPED/out"
        pause
        """
      And the job's script pauses
      And the job is requeued
      And the job reaches "data_out"
      Then a plain job runs and succeeds
      And the job's script has run once
      When the paused script is let go
      And DataWarp lets "data_out" go on
      Then the job becomes succeeded after retries
      And the job's script has run twice
      And "seen" is a copy of "data"
      And nothing remains allocated

    Scenario: The second run waits for the first one's teardown
      Given "teardown" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp "$DW_JOB_STRIPED/data" "$DW_JOB_STRIPED/out"
        pause
        """
      And the job's script pauses
      And the job is requeued
      And the job reaches "teardown"
      Then the job's script does not start again
      When the paused script is let go
      And DataWarp lets "teardown" go on
      Then the job becomes succeeded after retries
      And the job's script has run twice
