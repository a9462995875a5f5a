Feature: Other ways to ask for a buffer

  Background:
    Given a file "data"

  @DW-122 @staging @needs-placeholders
  Rule: Placeholders in a directive stand for the job's own details
    Source: Slurm's Burst Buffer Guide, "Symbol Replacement"; commit fdd764b6c6 (ticket 7088)

    Scenario: The job's id, its user and a per cent sign
      Given a file "100%"
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/100%% destination=$DW_JOB_STRIPED/%j
        #DW stage_out type=file source=$DW_JOB_STRIPED/%j destination={home}/%u-%j.%%j
        """
      Then the job runs and succeeds
      And "%u-%j.%%j", with its placeholders filled in, is a copy of "100%"

    @needs-arrays
    Scenario: Each task of an array stages out to a file of its own
      When an array of 2 tasks is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out.%a destination={home}/%A.%a
        cp {home}/data "$DW_JOB_STRIPED/out.$task"
        """
      Then every job that was not cancelled succeeds in the end
      And "%A.%a", with its placeholders filled in, is a copy of "data"

  @DW-123 @core @needs-components
  Rule: Each component of a job has the buffer that its own directives ask for
    Source: Slurm's Heterogeneous Job Support, "Burst Buffers"; commit 241f31d747

    Scenario: Both buffers are mounted while the script runs, and staged out after it
      Given a cluster of two nodes
      When a job of several components is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        pause
        ---
        #DW jobdw capacity=3GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        #DW stage_out type=file source=$DW_JOB_STRIPED/data destination={home}/result
        """
      And the job's script pauses
      Then the number of mounted buffers becomes 2
      When the paused script is let go
      Then every component succeeds
      And "result" is a copy of "data"
      And nothing remains allocated

    Scenario: Only the second has a buffer, which is freed when the job is cancelled
      Given a cluster of two nodes
      When a job of several components is submitted with:
        """
        pause
        ---
        #DW jobdw capacity=3GiB access_mode=striped type=scratch
        """
      And the job's script pauses
      Then the number of mounted buffers becomes 1
      When the job is cancelled
      Then every component ends as cancelled
      And nothing remains allocated

  @DW-124 @core @needs-buffer_option
  Rule: A buffer that is asked for outside the script is as if a directive had asked
    Source: Slurm's Burst Buffer Guide, "Command-line Job Options"; commits 43bd77e43e and f1e4527dec (ticket 6807)

    Scenario Outline: The job gets that size, pool, access and type
      Given a pool "test_pool" with:
        | granularity | 16MiB |
      When <job> asks for "<options>" outside its script:
        """
        cp {home}/data "$<variable>/data"
        """
      Then the job runs and succeeds
      And the job's buffer took <size> of "<pool>"
      And nothing remains allocated

      Examples:
        | job         | options                                           | variable             | size  | pool      |
        | a batch job | capacity=48MiB pool=test_pool access_mode=private | DW_JOB_PRIVATE       | 48MiB | test_pool |
        | a batch job | capacity=5GiB access=striped type=cache           | DW_JOB_STRIPED_CACHE | 5GiB  | wlm_pool  |

      @needs-interactive
      Examples:
        | job                | options                                   | variable       | size | pool     |
        | an interactive job | capacity=5GiB access=striped type=scratch | DW_JOB_STRIPED | 5GiB | wlm_pool |

  @DW-125 @core @needs-node_sizes
  Rule: A capacity in nodes is passed on in nodes
    Source: Slurm's Burst Buffer Guide, "Job Submission Commands"

    Scenario: The job gets two nodes of a pool that counts nodes
      Given a pool "node_pool" with:
        | units       | nodes |
        | size        | 4     |
        | granularity | 1     |
      When a job is submitted with:
        """
        #DW jobdw capacity=2N pool=node_pool access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer took 2 of "node_pool"
      And nothing remains allocated

    # How DataWarp lists such a pool is the fake's guess.
    @advisory
    Scenario: A job waits until enough nodes are free
      Given a pool "node_pool" with:
        | units       | nodes |
        | size        | 4     |
        | granularity | 1     |
      And another job pauses with:
        """
        #DW jobdw capacity=3N pool=node_pool access_mode=striped type=scratch
        pause
        """
      When a job is submitted with:
        """
        #DW jobdw capacity=2N pool=node_pool access_mode=striped type=scratch
        """
      Then the job keeps waiting
      When the paused script is let go
      Then the job becomes succeeded in the end

  @DW-126 @core @needs-several_nodes
  Rule: A buffer is mounted on every node of its job, and on no other
    Source: Slurm's DataWarp plugin, bb_p_job_begin, which gives pre_run the nodes of the allocation

    Scenario: One job takes both nodes, and the next takes one
      Given a cluster of two nodes
      When a job on 2 nodes is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer was mounted on 2 nodes
      When a job on 1 node is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job runs and succeeds
      And the job's buffer was mounted on 1 node
