Feature: Failures, whatever the scheduler's policy

  One scheduler holds a job after a failure, and keeps its buffer. Another ends the job and tears
  down. Both are correct, and these rules are what they have in common.

  @DW-112 @core
  Rule: A job with an invalid request never runs
    Source: flux-coral2, doc/guide/dws.rst, "Proposal" and "Workflow errors"; Slurm's Burst Buffer Guide, "Job Submission Commands"

    Scenario Outline: The job is turned away or ended, and a valid one runs
      When a job is submitted with:
        """
        #DW <directive>
        """
      Then the job becomes rejected, held, failed or cancelled
      And the job's script has not run
      And a job with a buffer runs and succeeds
      And nothing remains allocated

      Examples:
        | directive                              |
        | jobdw access_mode=striped type=scratch |
        | jobdw capacity=1GiB pool=absent        |

    Scenario: The user reads why DataWarp refused the script
      Given "job_process" fails always
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job becomes rejected, held, failed or cancelled
      And the job's script has not run
      And the user is shown DataWarp's message

  @DW-113 @staging
  Rule: A job whose stage-in fails does not run, and shows why
    Source: flux-coral2, doc/guide/dws.rst, "Workflow errors"; OpenPBS design PP-1128

    Scenario: The job is held or ended, and leaves nothing once it is given up
      Given a file "data"
      And "data_in" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      Then the job becomes held, failed or cancelled
      And the user is shown DataWarp's message
      When the job is given up
      Then nothing remains allocated
      And the job's script has not run

  @DW-114 @resilience
  Rule: A job whose buffer cannot be set up or located does not run, and its space is not lost
    Source: flux-coral2, doc/guide/dws.rst, "Workflow errors"; OpenPBS design PP-1128

    Scenario Outline: The job is held or ended, and a later one gets the whole pool
      Given a pool "wlm_pool" with:
        | size | 10GiB |
      And "<function>" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """
      Then the job becomes held, failed or cancelled
      When the job is given up
      Then another job succeeds in the end with:
        """
        #DW jobdw capacity=10GiB access_mode=striped type=scratch
        """
      And the job's script has not run

      Examples:
        | function |
        | setup    |
        | paths    |

  @DW-115 @staging
  Rule: A failed stage-out is shown to the user, and its buffer can be freed
    Source: flux-coral2, doc/guide/dws.rst, "Workflow errors"; Slurm's Burst Buffer Guide, "Burst Buffer States and Job States"

    Scenario: The results are not lost in silence
      Given a file "data"
      And "data_out" fails always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "data_out"
      Then the user is shown DataWarp's message
      When "data_out" works again
      And the job is given up
      Then nothing remains allocated

  @DW-116 @resilience @needs-timeouts
  Rule: A call that hangs before the script is ended after its time-out
    Source: flux-coral2, doc/guide/dws.rst, "State timeouts"; burst_buffer.conf(5), OtherTimeout and StageInTimeout

    Scenario Outline: The call is ended, and the job leaves nothing once it is given up
      Given a file "data"
      And the backend is configured with:
        | <kind> time-out | short |
      And "<function>" hangs always for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      And the job reaches "<function>"
      Then the backend ends that "<function>"
      When the job is given up
      Then nothing remains allocated
      And the job's script has not run

      Examples:
        | function | kind     |
        | setup    | general  |
        | data_in  | stage-in |
