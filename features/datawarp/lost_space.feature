Feature: The account of space after a failure

  @DW-165 @resilience
  Rule: The space of a job that failed is given back once
    Source: Slurm commits c58b327fa8 and 8c5f76931d; OpenPBS design PP-1128

    Scenario: A job that does not fit still waits after another's setup has failed
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And another job pauses with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        pause
        """
      And "setup" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=4GiB access_mode=striped type=scratch
        """
      Then the job becomes held, failed or cancelled
      When the job is given up
      And a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      Then the job keeps waiting

  @DW-166 @resilience @advisory @slow
  Rule: A buffer is freed when DataWarp recovers, however often its teardown has failed
    Source: Slurm commit 789f5c7edb (ticket 2143); but its Burst Buffer Guide says that the Lua plugin gives a teardown up after three tries

    Scenario: Three failures leak nothing
      Given "teardown" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "teardown"
      And the backend has time to ask for "teardown" 3 times
      And "teardown" works again
      Then nothing remains allocated
