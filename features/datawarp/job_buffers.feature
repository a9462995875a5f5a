Feature: A job's own buffer

  @DW-008 @core
  Rule: A job without directives does not depend on DataWarp
    Source: Slurm's Burst Buffer Guide, "Overview"

    Scenario: A plain job runs although DataWarp would refuse it
      Given "job_process" fails always
      And "setup" fails always
      When a job is submitted
      Then the job runs and succeeds
      And nothing remains allocated

  @DW-009 @core
  Rule: A job can write to its buffer, which is freed when it succeeds
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; OpenPBS design PP-1128

    Scenario: Data passes through the buffer, and nothing is left
      Given a file "data"
      When a job is submitted with:
        """
        #DW jobdw capacity=3GiB access_mode=striped type=scratch
        cp {home}/data "$DW_JOB_STRIPED/data"
        cp "$DW_JOB_STRIPED/data" {home}/seen
        """
      Then the job runs and succeeds
      And "seen" is a copy of "data"
      And the job's buffer took 3GiB of "wlm_pool"
      And nothing remains allocated

  @DW-010 @core
  Rule: Every variable that DataWarp defines reaches the job
    Source: Slurm commit 5ee6fc3ab2 (ticket 10213); flux-coral2, doc/guide/dws.rst

    Scenario: A job reaches both mounts of its buffer
      Given a file "data"
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped,private type=scratch
        cp {home}/data "$DW_JOB_STRIPED/one"
        cp "$DW_JOB_STRIPED/one" "$DW_JOB_PRIVATE/two"
        cp "$DW_JOB_PRIVATE/two" {home}/seen
        """
      Then the job runs and succeeds
      And "seen" is a copy of "data"

    Scenario Outline: A job reaches its cache
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=<mode> type=cache pfs={home}
        test -d "$<variable>"
        """
      Then the job runs and succeeds

      Examples:
        | mode      | variable             |
        | striped   | DW_JOB_STRIPED_CACHE |
        | ldbalance | DW_JOB_LDBAL_CACHE   |

    @needs-reservations
    Scenario: A job reaches three mounts
      Given a file "data"
      And an administrator creates the reservation "alpha" of 1GiB
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped,private type=scratch
        #DW persistentdw name=alpha
        cp "$DW_PERSISTENT_STRIPED_alpha/data" "$DW_JOB_STRIPED/one"
        cp "$DW_JOB_STRIPED/one" "$DW_JOB_PRIVATE/two"
        cp "$DW_JOB_PRIVATE/two" {home}/seen
        """
      Then the job runs and succeeds
      And "seen" is a copy of "data"

  @DW-011 @core
  Rule: A script starts once, after its buffer is mounted
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; commit 60d682ff9d (ticket 3366); flux-coral2, doc/guide/dws.rst

    Scenario: A slow mount delays the script
      Given "pre_run" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        touch "$DW_JOB_STRIPED/x"
        """
      And the job reaches "pre_run"
      Then a plain job runs and succeeds
      And the job's script has not run
      When DataWarp lets "pre_run" go on
      Then the job runs and succeeds
      And nothing remains allocated

  @DW-012 @core
  Rule: A buffer is freed when its job fails
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; OpenPBS design PP-1128

    Scenario: A failed job leaves nothing
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        exit 3
        """
      Then the job runs and fails
      And the job's buffer took 1GiB of "wlm_pool"
      And nothing remains allocated

  @DW-013 @core
  Rule: Cancelling a running job ends its script and frees its buffer
    Source: Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"; slurm.conf(5), KillWait; OpenPBS design PP-1128

    Scenario: A cancelled job leaves nothing
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        sleep 600 &
        pause
        """
      And the job's script pauses
      And the job is cancelled
      Then the job ends as cancelled
      And the job's buffer took 1GiB of "wlm_pool"
      And nothing remains allocated
      And no process of the job is left

    @slow
    Scenario: A script that ignores a polite signal is ended too
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        trap '' HUP INT TERM
        pause
        """
      And the job's script pauses
      And the job is cancelled
      Then no process of the job is left, in the end
      And the job ends as cancelled
      And nothing remains allocated

    Scenario: Another job keeps its buffer and its script
      Given another job pauses with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        pause
        touch "$DW_JOB_STRIPED/x"
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        pause
        """
      And the job's script pauses
      And the job is cancelled
      Then the job ends as cancelled
      When the paused script is let go
      Then every job that was not cancelled succeeds in the end

  @DW-014 @core
  Rule: Listings are understood as Python 2 prints them
    Source: Slurm's DataWarp plugin, _python2json

    Scenario: Pools are read from such a listing
      Given a DataWarp with:
        | listing_dialect | python2 |
      Then a job with a buffer runs and succeeds

    @needs-reservations
    Scenario: Pools and reservations are read from such listings
      Given a DataWarp with:
        | listing_dialect | python2 |
      And a file "data"
      And an administrator creates the reservation "alpha" of 1GiB
      When a job is submitted with:
        """
        #DW jobdw capacity=2GiB access_mode=striped type=scratch
        #DW persistentdw name=alpha
        cp "$DW_PERSISTENT_STRIPED_alpha/data" {home}/seen
        """
      Then the job runs and succeeds
      And "seen" is a copy of "data"

  @DW-015 @core
  Rule: Jobs run on a DataWarp that cannot report a buffer's real size
    Source: Slurm commit 3626a5b08a

    Scenario: An older DataWarp serves a job
      Given a DataWarp with:
        | real_size | false |
      Then a job with a buffer runs and succeeds
      And nothing remains allocated

  @DW-033 @core
  Rule: A buffer is unmounted after its script, before it is freed
    Source: Slurm's DataWarp plugin, _start_stage_out; commit 2782d824bc; OpenPBS design PP-1128

    Scenario: Nothing is mounted when the teardown comes
      Given "teardown" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        touch "$DW_JOB_STRIPED/x"
        """
      And the job reaches "teardown"
      Then the job's buffer is no longer mounted
      When DataWarp lets "teardown" go on
      Then the job runs and succeeds
