Feature: Reading and checking requests

  @DW-023 @core @needs-rejection
  Rule: An invalid request is rejected at submission
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands" and "Persistent Burst Buffer Creation and Deletion Directives"

    Scenario Outline: The request is rejected, and a valid one is not
      When a job is submitted with:
        """
        <directive>
        """
      Then the job is rejected
      And a job with a buffer runs and succeeds
      And nothing remains allocated

      Examples:
        | directive                                  |
        | #DW jobdw access_mode=striped type=scratch |
        | #DW jobdw capacity=1GiB pool=absent        |

      @needs-reservations
      Examples:
        | directive                                                  |
        | #BB create_persistent name=alpha capacity=0                |
        | #BB create_persistent name=1st capacity=1GiB               |
        | #BB create_persistent capacity=1GiB                        |
        | #BB create_persistent name=alpha                           |
        | #BB create_persistent name=alpha capacity=1GiB pool=absent |

  @DW-024 @core @needs-rejection
  Rule: A script that DataWarp refuses is rejected with DataWarp's message
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"

    Scenario: The submitter reads why
      Given "job_process" fails always
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job is rejected
      And the user is shown DataWarp's message
      When "job_process" works again
      Then a job with a buffer runs and succeeds
      And nothing remains allocated

  @DW-025 @core
  Rule: A backslash continues a directive on the next line
    Source: Slurm commit c8146969b1 (ticket 3538)

    Scenario: The capacity stands on the second line
      When a job is submitted with:
        """
        #DW jobdw access_mode=striped \
        #DW capacity=3GiB type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 3GiB of "wlm_pool"

  @DW-026 @core
  Rule: Directives may stand anywhere among the comments at the top of a script
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"

    Scenario: A directive follows other comments
      When a job is submitted with:
        """
        # DW jobdw capacity=7GiB is a comment.
        #
        ##DW jobdw capacity=5GiB
        #DW jobdw capacity=3GiB access_mode=striped type=scratch
        # So is this.
        """
      Then the job runs and succeeds
      And the job's buffer took 3GiB of "wlm_pool"

    # The guide says where directives should stand, and not what becomes of others.
    @advisory @needs-reservations
    Scenario: A directive below a command is a comment
      When a job is submitted with:
        """
        # Directives may follow other comments.
        #BB create_persistent name=alpha capacity=1GiB access=striped type=scratch
        true
        #BB create_persistent name=beta capacity=1GiB access=striped type=scratch
        """
      Then the job runs and succeeds
      And the reservation "alpha" is all that remains allocated
