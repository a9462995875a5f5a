Feature: Two users

  Background:
    Given the backend is configured with:
      | users | alice, bob |

  @DW-060 @access
  Rule: A buffer belongs to the user who asked for it
    Source: Slurm ticket 2624, whose calls carry the submitter's uid

    Scenario: Two users' jobs hold buffers at once
      Given another job pauses with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        pause
        """
      When bob submits a job with:
        """
        #DW jobdw capacity=2GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer belonged to bob

    @needs-reservations
    Scenario: Each user owns what their job made
      Given a job of alice has created the reservation "alpha"
      When bob submits a job with:
        """
        #BB create_persistent name=beta capacity=1GiB access=striped type=scratch
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "beta" has:
        | owner | bob |
      And the reservation "alpha" has:
        | owner | alice |

  @DW-061 @access @needs-reservations
  Rule: A user cannot destroy another's reservation
    Source: Slurm's DataWarp plugin, _create_bufs

    Scenario: The reservation survives until its owner destroys it
      Given a file "data"
      And a job of alice has created the reservation "alpha"
      When bob submits a job with:
        """
        #BB destroy_persistent name=alpha
        """
      Then the job becomes rejected, held or failed
      And the job's script has not run
      And the reservation "alpha" has:
        | a copy of | data |
      When alice submits a job with:
        """
        #BB destroy_persistent name=alpha
        """
      Then the job runs and succeeds

    Scenario: A reservation that was there before the backend started survives too
      Given a file "data"
      And an administrator creates the reservation "alpha" of 1GiB
      And a job with a buffer runs and succeeds
      When bob submits a job with:
        """
        #BB destroy_persistent name=alpha
        """
      Then the job becomes rejected, held or failed
      And the job's script has not run
      And the reservation "alpha" has:
        | a copy of | data |

  @DW-062 @access @needs-reservations
  Rule: A user cannot create a reservation under another's name for it
    Source: Slurm commit eaddd99986 (ticket 4614)

    Scenario: The first reservation is untouched
      Given a file "data"
      And a job of alice has created the reservation "alpha"
      When bob submits a job with:
        """
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        """
      Then the job becomes rejected, held or failed
      And the job's script has not run
      And the reservation "alpha" has:
        | owner     | alice |
        | a copy of | data  |

  @DW-063 @access @needs-reservations @needs-access_lists
  Rule: A site can keep creating and destroying reservations to its operators
    Source: burst_buffer.conf(5), DisablePersistent; Slurm commit 515fcc5d8a

    Scenario Outline: An ordinary user's request is rejected
      Given the backend is configured with:
        | persistent | operators |
      And an administrator creates the reservation "alpha" of 1GiB
      When bob submits a job with:
        """
        #BB <directive>
        """
      Then the job becomes rejected, held or failed
      And the job's script has not run
      And a job with a buffer runs and succeeds
      And the reservation "alpha" is all that remains allocated

      Examples:
        | directive                                 |
        | create_persistent name=beta capacity=1GiB |
        | destroy_persistent name=alpha             |

    Scenario: An ordinary user may still use a reservation
      Given the backend is configured with:
        | persistent | operators |
      And an administrator creates the reservation "alpha" of 1GiB
      When bob submits a job with:
        """
        #DW persistentdw name=alpha
        """
      Then the job runs and succeeds

  @DW-064 @access @needs-reservations @needs-access_lists @needs-rejection
  Rule: DataWarp's own directives are no way around that limit
    Source: Slurm commit 7f537cca50 (ticket 4302)

    Scenario Outline: The same request as a DW line is rejected
      Given the backend is configured with:
        | persistent | operators |
      And an administrator creates the reservation "alpha" of 1GiB
      When bob submits a job with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW <directive>
        """
      Then the job is rejected
      And a job with a buffer runs and succeeds
      And the reservation "alpha" is all that remains allocated

      Examples:
        | directive                                 |
        | create_persistent name=beta capacity=1GiB |
        | destroy_persistent name=alpha             |

  @DW-065 @access @needs-access_lists
  Rule: A site can choose who may use buffers
    Source: burst_buffer.conf(5), AllowUsers and DenyUsers

    Scenario Outline: One user is turned away, but can run a plain job
      Given <rule>
      When bob submits a job with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job becomes rejected, held or failed
      And the job's script has not run
      When bob submits a job with:
        """
        true
        """
      Then the job runs and succeeds
      And a job with a buffer runs and succeeds

      Examples:
        | rule                       |
        | only alice may use buffers |
        | bob may not use buffers    |

    @needs-reservations
    Scenario Outline: That user gets no reservation either
      Given <rule>
      And a job of alice has created the reservation "alpha"
      When bob submits a job with:
        """
        <directive>
        """
      Then the job becomes rejected, held or failed
      And the job's script has not run
      And the reservation "alpha" is all that remains allocated

      Examples:
        | rule                       | directive                                     |
        | only alice may use buffers | #BB create_persistent name=beta capacity=1GiB |
        | bob may not use buffers    | #DW persistentdw name=alpha                   |

  @DW-066 @access @needs-reservations @needs-private_data
  Rule: A site can hide users' buffers from each other
    Source: burst_buffer.conf(5), PrivateData

    Scenario: Only the owner is shown a reservation
      Given the backend is configured with:
        | private_data | true |
      And a job of alice has created the reservation "alpha"
      Then alice is shown the reservation "alpha"
      And bob is not shown the reservation "alpha"

    Scenario: Without that setting, every user is shown it
      Given a job of alice has created the reservation "alpha"
      Then bob is shown the reservation "alpha"
