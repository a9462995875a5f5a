Feature: Jobs that are running, cancelled, or without a drive

  Background:
    Given the node has run a job on a fixed disk

  @WV-034 @core
  Rule: A running job is left alone when another job starts and ends
    Source: HTCondor manual, execution points: each slot runs its own job; EXECUTE: each job has its own scratch directory

    Scenario: A job keeps its files while another uses the same EXECUTE
      Given an ImDisk drive "X:" of 2GiB
      When the node is started with slots in "X:\Execute" and "X:\Execute"
      And a long job is running in slot 1
      And a long job is running in slot 2
      Then the long job in slot 2 is still running, and succeeds when let go
      And a job runs in slot 2
      And the long job in slot 1 is still running, and succeeds when let go

  @WV-035 @core
  Rule: Cancelling a job stops it, and no other
    Source: HTCondor manual, condor_rm: a job is removed, and a running one is stopped and cleaned

    Scenario: A cancelled job frees its slot, and its neighbour goes on
      Given an ImDisk drive "X:" of 2GiB
      When the node is started with slots in "X:\Execute" and "X:\Execute"
      And a long job is running in slot 1
      And a long job is running in slot 2
      And the long job in slot 2 is cancelled
      Then the cancelled job never finishes its script, and ends as cancelled
      And the long job in slot 1 is still running, and succeeds when let go
      And a job runs in slot 2

    Scenario: A job that is cancelled behind another does not take its turn
      Given a fixed disk "D:" of 2GiB
      When the node is started with a slot in "D:\Execute"
      And a long job is running in slot 1
      And another long job is submitted to slot 1, and cancelled at once
      Then the long job in slot 1 is still running, and succeeds when let go
      And the cancelled job never finishes its script, and ends as cancelled
      And a job runs in slot 1

  @WV-036 @volumes
  Rule: A job whose drive has vanished runs nowhere else, and can be cancelled
    Source: HTCondor manual, SLOT<N>_EXECUTE (a slot's jobs run in its directory) and condor_rm

    Scenario: A job for a RAM drive that was removed does not run
      Given an ImDisk drive "X:" of 2GiB
      And a fixed disk "D:" of 3GiB
      When the node is started with slots in "D:\Execute" and "X:\Execute"
      Then the node is ready
      When "X:" vanishes
      And a job is submitted to slot 2
      Then the job does not start
      And the job has ended, or can be cancelled
      And a job runs in slot 1

  @WV-039 @core @advisory
  Rule: Only its exit status decides how a job ends
    Source: a guess from openjdk/jdk pull request 10680, which mends the handling of exit status 259

    Scenario: The status that also means STILL_ACTIVE ends the job
      Given a fixed disk "D:" of 2GiB
      When the node is started with a slot in "D:\Execute"
      Then jobs in slot 1 end as follows, one after another:
        | exit status | state  |
        | 259         | failed |

    # No binding scenario prints, because a driver that interprets our scripts need not know how.
    Scenario: A job may print more than a pipe holds, and an error
      Given a fixed disk "D:" of 2GiB
      When the node is started with a slot in "D:\Execute"
      Then a job that prints 80 KiB and an error succeeds in slot 1
