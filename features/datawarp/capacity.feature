Feature: Keeping account of a pool

  Background:
    Given a pool "wlm_pool" with:
      | size | 10GiB |

  @DW-034 @core
  Rule: A job gets space that is free, to the last granule
    Source: Slurm's Burst Buffer Guide, "Burst Buffer Resources"

    Scenario: Two jobs fill the pool between them
      Given another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=4GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds

    Scenario: A full pool does not keep a job from another
      Given a pool "test_pool" with:
        | size | 10GiB |
      And another job pauses with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=10GiB pool=test_pool access_mode=striped type=scratch
        """
      Then the job runs and succeeds

    @needs-reservations
    Scenario: A job that takes no space runs on a full pool
      Given an administrator creates the reservation "alpha" of 10GiB
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        """
      Then the job runs and succeeds

  @DW-035 @core
  Rule: Space that is given back can be had again
    Source: Slurm's Burst Buffer Guide, "Burst Buffer Resources"

    Scenario: The whole pool is free after a failure and after a cancellation
      When a job is submitted with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        exit 1
        """
      Then the job runs and fails
      When a job is submitted with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        pause
        """
      And the job's script pauses
      And the job is cancelled
      Then another job succeeds in the end with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """

    @needs-reservations
    Scenario: The whole pool is free once its reservation is destroyed
      Given a job of alice has created the reservation "alpha"
      And another job succeeds with:
        """
        #BB destroy_persistent name=alpha
        """
      Then another job succeeds in the end with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """

  @DW-036 @core
  Rule: All that a job takes counts against its pool, in whole granules
    Source: Slurm's Burst Buffer Guide, "Burst Buffer Resources"; commit 586d9268da

    Scenario: Two requests that fit only before they are rounded take turns
      Given another job pauses with:
        """
        #DW jobdw capacity=5200MiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=4200MiB access_mode=striped type=scratch
        """
      Then the job keeps waiting
      When the paused script is let go
      Then the job becomes succeeded in the end

    @needs-reservations
    Scenario: A job waits for room for its buffer and its reservations together
      Given another job pauses with:
        """
        #DW jobdw capacity=4GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=2100MiB
        #BB create_persistent name=beta capacity=1100MiB
        #DW jobdw capacity=1100MiB access_mode=striped type=scratch
        """
      Then the job keeps waiting
      When the paused script is let go
      Then the job becomes succeeded in the end

    Scenario: A job waits for the pool that it names, though the default has room
      Given a pool "test_pool" with:
        | size        | 96MiB |
        | granularity | 16MiB |
      And another job pauses with:
        """
        #DW jobdw capacity=64MiB pool=test_pool access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=48MiB pool=test_pool access_mode=striped type=scratch
        """
      Then the job keeps waiting
      When the other job is cancelled
      Then the job becomes succeeded in the end

    @needs-swap
    Scenario: A job waits for room for its swap too
      Given another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=4GiB access_mode=striped type=scratch
        #DW swap 1GiB
        """
      Then the job keeps waiting
      When the paused script is let go
      Then the job becomes succeeded in the end
