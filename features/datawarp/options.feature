Feature: Options, each beside every other

  The values are drawn from the seed. The laws check the size, pool, access, variables and calls of
  every job.

  Background:
    Given three large pools of drawn granularities, with the default in the middle

  @DW-037 @core
  Rule: A job gets the buffer that it asks for, however it is written and however the script ends
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands" and "Burst Buffer States and Job States"; commit c8146969b1

    Scenario Outline: Drawn buffers are given and freed, part <part>
      Then jobs that cross the options of a buffer get it, part <part> of 5
      And nothing remains allocated

      Examples:
        | part |
        | 1    |
        | 2    |
        | 3    |
        | 4    |
        | 5    |

  @DW-038 @core @needs-reservations
  Rule: A reservation is what its job asks for, and outlives that job however it ends
    Source: Slurm's Burst Buffer Guide, "Persistent Burst Buffer Creation and Deletion Directives"

    Scenario Outline: Drawn reservations are created, used and destroyed, part <part>
      Then jobs that cross the options of a reservation get it, part <part> of 6

      Examples:
        | part |
        | 1    |
        | 2    |
        | 3    |
        | 4    |
        | 5    |
        | 6    |

  @DW-054 @staging
  Rule: Files and directories are staged in either direction, however the script ends
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands" and "Burst Buffer States and Job States"

    Scenario Outline: Drawn transfers arrive, part <part>
      Then jobs that cross the options of staging get their data, part <part> of 5
      And nothing remains allocated

      Examples:
        | part |
        | 1    |
        | 2    |
        | 3    |
        | 4    |
        | 5    |
