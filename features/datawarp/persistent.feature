Feature: Persistent reservations

  @DW-001 @core @needs-reservations
  Rule: A job that only creates or destroys a reservation runs to completion
    Source: Slurm ticket 2624

    Scenario Outline: Creating a reservation completes the job
      Given a DataWarp whose "paths" <answers> for a script without #DW lines
      And a plain job runs and succeeds
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=200GB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "alpha" is all that remains allocated

      Examples:
        | answers                            |
        | exits 0                            |
        | exits 1 with "job_file_valid True" |
        | exits 1 silently                   |

    Scenario Outline: Destroying a reservation completes the job
      Given a job of alice has created the reservation "alpha"
      And a DataWarp whose "paths" <answers> for a script without #DW lines
      When a job is submitted with:
        """
        #BB destroy_persistent name=alpha
        """
      Then the job runs and succeeds
      And nothing remains allocated

      Examples:
        | answers                            |
        | exits 0                            |
        | exits 1 with "job_file_valid True" |
        | exits 1 silently                   |

  @DW-002 @core @needs-reservations
  Rule: A job that mounts no buffer does not depend on mounting one
    Source: Slurm commit 33fed09407 (ticket 3391)

    Scenario: A reservation is created and destroyed although pre_run would refuse
      Given "pre_run" fails always
      And a job of alice has created the reservation "alpha"
      When a job is submitted with:
        """
        #BB destroy_persistent name=alpha
        """
      Then the job runs and succeeds
      And nothing remains allocated

  @DW-003 @core @needs-reservations
  Rule: A reservation keeps its data from one job to the next
    Source: Slurm's Burst Buffer Guide, "Overview"

    Scenario: A later job reads what an earlier one wrote
      Given a file "data"
      And a job of alice has created the reservation "alpha"
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        cp "$DW_PERSISTENT_STRIPED_alpha/data" {home}/seen
        """
      Then the job runs and succeeds
      And "seen" is a copy of "data"
      And the reservation "alpha" is all that remains allocated

  @DW-004 @core @needs-reservations
  Rule: A reservation has the access mode and type that were asked for
    Source: Slurm commits 606f1f1a40 and f151c6c08b

    Scenario: A private cache is created
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=3GiB access=private type=cache
        """
      Then the job runs and succeeds
      And the reservation "alpha" has:
        | access | private |
        | type   | cache   |

  @DW-005 @core @needs-reservations
  Rule: One job can create or destroy several reservations
    Source: Slurm's Burst Buffer Guide, "Persistent Burst Buffer Creation and Deletion Directives"

    Scenario: Two reservations come and go together
      When another job succeeds with:
        """
        #BB create_persistent name=alpha capacity=32GiB access=striped type=scratch
        #BB create_persistent name=beta capacity=16GiB access=striped type=scratch
        """
      Then the reservation "alpha" has:
        | size | 32GiB    |
        | pool | wlm_pool |
      And the reservation "beta" has:
        | size | 16GiB    |
        | pool | wlm_pool |
      When a job is submitted with:
        """
        #BB destroy_persistent name=alpha
        #BB destroy_persistent name=beta
        """
      Then the job runs and succeeds
      And nothing remains allocated

  @DW-006 @core @advisory @needs-reservations
  Rule: Repeating a creation or a destruction is harmless
    Source: Slurm's DataWarp plugin, _create_bufs; its documentation does not promise this

    Scenario: Creating one's own reservation again keeps its data
      Given a file "data"
      And a job of alice has created the reservation "alpha"
      When a job is submitted with:
        """
        #BB create_persistent name=alpha capacity=2GiB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "alpha" has:
        | a copy of | data |

    Scenario: Destroying an absent reservation completes the job
      When a job is submitted with:
        """
        #BB destroy_persistent name=alpha
        """
      Then the job runs and succeeds
      And nothing remains allocated

  @DW-007 @core @advisory @needs-reservations
  Rule: A job is not left waiting for a reservation that it destroys itself
    Source: a guess; Slurm's Burst Buffer Guide says only that deletions precede the script

    Scenario: A job that uses and destroys one reservation gets an answer
      Given a job of alice has created the reservation "alpha"
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        #BB destroy_persistent name=alpha
        """
      Then the job becomes rejected, held, failed or succeeded promptly

  @DW-039 @core @needs-reservations
  Rule: A job finds its reservation among many
    Source: Slurm's DataWarp plugin, _bb_get_sessions, which reads a listing of any length

    Scenario: The listing is longer than a pipe holds
      Given a file "data"
      And an administrator has created 400 other reservations
      And an administrator creates the reservation "alpha" of 1GiB
      When a job is submitted with:
        """
        #DW persistentdw name=alpha
        cp "$DW_PERSISTENT_STRIPED_alpha/data" {home}/seen
        """
      Then the job runs and succeeds
      And "seen" is a copy of "data"
