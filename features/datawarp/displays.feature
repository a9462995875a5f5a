Feature: What users and operators are told

  Background:
    Given a file "data"

  @DW-130 @staging @needs-mail
  Rule: Mail about a stage-out is sent once it is complete, and not before
    Source: sbatch(1), --mail-type; Slurm commits d85cdcc77c (ticket 2539) and 523d193e42 (ticket 2541)

    Scenario: The mail waits for the data
      Given "data_out" is held for the next job
      When a job that asks for mail is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      Then the user is not told of a stage-out
      When DataWarp lets "data_out" go on
      Then the user is told of the stage-out, once
      And "result" is a copy of "data"

    # Slurm's Lua plugin sends it on purpose: commit c3152cd2ae.
    @advisory
    Scenario: A job that stages nothing out gets no such mail
      When a job that asks for mail is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And nothing remains allocated
      And the user is not told of a stage-out

  @DW-133 @resilience @needs-usage
  Rule: The sizes that are shown are true, after a restart too
    Source: Slurm's Burst Buffer Guide, "Status Commands"; commit afc97d4024

    Scenario: A job's buffer, until the job ends
      Given a pool "test_pool" with:
        | granularity | 16MiB |
      And another job pauses with:
        """
        #DW jobdw capacity=40MiB pool=test_pool access_mode=striped type=scratch
        pause
        """
      Then an operator is shown the sizes that DataWarp holds
      When the controller restarts
      Then an operator is shown the sizes that DataWarp holds
      When the paused script is let go
      Then nothing remains allocated
      And an operator is shown the sizes that DataWarp holds

    @needs-reservations
    Scenario: Reservations, whoever made them
      Given an administrator creates the reservation "beta" of 5GiB
      # Its session has no instance, so the two kinds are numbered differently from here on.
      And another job succeeds with:
        """
        #DW persistentdw name=beta
        """
      And a job of alice has created the reservation "alpha"
      Then an operator is shown the sizes that DataWarp holds
      When the controller restarts
      Then an operator is shown the sizes that DataWarp holds

  @DW-134 @access @needs-refusal_causes @needs-reservations @needs-access_lists @needs-rejection
  Rule: A user who is refused is told by which rule
    Source: Slurm commit 9bb440c437 (ticket 12733)

    Scenario Outline: Being shut out of buffers does not read like being kept from reservations
      Given the backend is configured with:
        | users      | alice, bob |
        | persistent | operators  |
      And <rule>
      When alice submits a job with:
        """
        #BB create_persistent name=alpha capacity=1GiB
        """
      And bob submits a job with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the last two jobs were rejected in different words

      Examples:
        | rule                       |
        | only alice may use buffers |
        | bob may not use buffers    |
