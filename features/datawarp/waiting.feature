Feature: Waiting for a reservation or for space

  @DW-027 @core @needs-reservations
  Rule: A job waits for the reservation that it uses, and then starts
    Source: Slurm ticket 2624; commit 93a1685ec3

    Scenario: The job starts once the creation has finished, not before
      Given "create_persistent" is held for the next job
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        """
      And the job reaches "create_persistent"
      And a job is submitted with:
        """
        #DW persistentdw name=alpha
        """
      Then the job keeps waiting
      When DataWarp lets "create_persistent" go on
      Then the job runs and succeeds

    Scenario: Two of three reservations are not enough, however like their names are
      Given an administrator creates the reservation "bet" of 1GiB
      And an administrator creates the reservation "beta2" of 1GiB
      When a job is submitted with:
        """
        #DW persistentdw name=bet
        #DW persistentdw name=beta
        #DW persistentdw name=beta2
        """
      Then the job keeps waiting
      When another job succeeds with:
        """
        #BB create_persistent name=beta capacity=1GiB access=striped type=scratch
        """
      Then the job runs and succeeds

    Scenario: A reservation that was destroyed is waited for again
      Given a job of alice has created the reservation "alpha"
      And another job succeeds with:
        """
        #BB destroy_persistent name=alpha
        """
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        """
      Then the job keeps waiting
      When another job succeeds with:
        """
        #BB create_persistent name=alpha capacity=3GiB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "alpha" has:
        | size | 3GiB     |
        | pool | wlm_pool |

  @DW-028 @core @needs-reservations
  Rule: A job's variables are set when it starts, not when it is submitted
    Source: Slurm commit 54f314e757 (ticket 2545)

    Scenario: A job finds a reservation that was made while it waited
      Given a file "data"
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        cp {home}/data "$DW_PERSISTENT_STRIPED_alpha/data"
        """
      And another job succeeds with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "alpha" has:
        | a copy of | data |

  @DW-029 @core
  Rule: A job waits until its pool has room, and then starts
    Source: Slurm's Burst Buffer Guide, "Burst Buffer Resources"; commit 1f22b83787; OpenPBS design PP-1128

    Scenario Outline: The job starts when another gives its space back
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        <request> capacity=6GiB type=scratch
        """
      Then the job keeps waiting
      When the paused script is let go
      Then the job becomes succeeded in the end

      Examples:
        | request                       |
        | #DW jobdw access_mode=striped |

      @needs-reservations
      Examples:
        | request                                         |
        | #BB create_persistent name=alpha access=striped |

  @DW-030 @core
  Rule: Space that DataWarp reports as taken is not handed out
    Source: Slurm commits 1548086f9d (ticket 3222) and 214b3abe9a (ticket 2378); OpenPBS design PP-1128

    Scenario: A job does not get the space of sessions that the backend cannot see
      Given a pool "wlm_pool" with:
        | size | 10GiB |
        | used | 6GiB  |
      And a job with a buffer runs and succeeds
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      Then the job keeps waiting

    @needs-reservations
    Scenario: A job does not get the space of a large reservation
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And an administrator creates the reservation "alpha" of 6GiB
      And a job with a buffer runs and succeeds
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      Then the job keeps waiting

  @DW-031 @core @needs-reservations
  Rule: An existing reservation is counted once
    Source: Slurm commit cd7f4d86c8 (ticket 3222)

    Scenario: A job gets what a reservation leaves free
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And an administrator creates the reservation "alpha" of 6GiB
      When a job is submitted with:
        """
        #DW jobdw capacity=3GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 3GiB of "wlm_pool"

  @DW-032 @core
  Rule: A job that is cancelled while it waits takes nothing
    Source: Slurm's Burst Buffer Guide, "Burst Buffer Resources" and "Burst Buffer States and Job States"

    Scenario: The space goes to a later job
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      And the job is cancelled
      Then the job ends as cancelled
      When the paused script is let go
      Then another job succeeds in the end with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """
      And nothing remains allocated
      And the job's script has not run

    Scenario: It gives back no space that it never had
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      And the job is cancelled
      Then the job ends as cancelled
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      Then the job keeps waiting
