Feature: Keeping account of a pool while calls are slow or fail

  Background:
    Given a pool "wlm_pool" with:
      | size | 10GiB |

  @DW-131 @resilience @slow @needs-polls
  Rule: Space that is being allocated is counted once, whatever a poll shows
    Source: Slurm commits 56512f6d2f, b8b398194b and 6de710be1c

    Scenario: Space that the poll still shows as free is not handed out again
      Given "setup" is held for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      And the job reaches "setup"
      And the backend has polled DataWarp
      And a job is submitted with:
        """
        #DW jobdw capacity=6GiB access_mode=striped type=scratch
        """
      Then the job keeps waiting
      When DataWarp lets "setup" go on
      Then every job that was not cancelled succeeds in the end

    Scenario Outline: Space that the poll already shows as taken is not counted twice
      Given "<function>" answers late for the next job
      When a job is submitted with:
        """
        <request> capacity=6GiB type=scratch
        pause
        """
      And the job reaches "<function>"
      And the backend has polled DataWarp
      And "<function>" works again
      And the job's script pauses
      Then another job succeeds with:
        """
        #DW jobdw capacity=4GiB access_mode=striped type=scratch
        """

      Examples:
        | function | request                       |
        | setup    | #DW jobdw access_mode=striped |

      @needs-reservations
      Examples:
        | function          | request                                         |
        | create_persistent | #BB create_persistent name=alpha access=striped |

  @DW-132 @resilience @slow @needs-outages
  Rule: A job that is submitted while DataWarp is down waits for it
    Source: Slurm commit 5acd7e7693

    Scenario: The controller has never reached DataWarp
      Given DataWarp is down
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job keeps waiting
      When DataWarp is up again
      Then the job becomes succeeded in the end
      And nothing remains allocated
