Feature: Hooks that raise an error or return nonsense

  Some backends reach their storage through a site's script. A mistake in one of its hooks must count
  as a call that failed, and must not harm the controller.

  Background:
    Given a file "data"

  @DW-162 @resilience @needs-hooks
  Rule: A script does not start after a hook has broken
    Source: Slurm's burst_buffer.lua.example, "Return values"; its Lua plugin, _start_lua_script and _handle_lua_return_code; commit 8f98f36dfc

    Scenario Outline: The job does not run, and leaves nothing once it is given up, if a hook breaks
      Given "<function>" makes its hook <break> for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_in type=file source={home}/data destination=$DW_JOB_STRIPED/data
        """
      And the job reaches "<function>"
      Then the job's script does not start
      When the job is given up
      Then nothing remains allocated

      Examples:
        | function | break           |
        | setup    | raise           |
        | data_in  | return nonsense |
        | paths    | raise           |
        | pre_run  | raise           |
        | pre_run  | return nonsense |

    Scenario: A job that could not be validated is turned away
      Given "job_process" makes its hook raise for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      Then the job becomes rejected, held, failed or cancelled
      And a job with a buffer runs and succeeds
      And the job's script has not run

  @DW-163 @resilience @needs-hooks
  Rule: A hook that breaks after the script loses neither the results nor the space
    Source: Slurm's burst_buffer.lua.example, "Return values"; its Burst Buffer Guide, "Burst Buffer States and Job States"

    @needs-holds
    Scenario Outline: The buffer is kept with its results if a hook breaks
      Given "<function>" makes its hook <break> for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        #DW stage_out type=file source=$DW_JOB_STRIPED/out destination={home}/result
        cp {home}/data "$DW_JOB_STRIPED/out"
        """
      And the job reaches "<function>"
      Then the job keeps its buffer, with its copy of "data"

      Examples:
        | function | break           |
        | post_run | return nonsense |
        | data_out | raise           |

    Scenario Outline: A teardown whose hook broke is repeated
      Given "teardown" makes its hook <break> for the next job
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        """
      And the job reaches "teardown"
      And "teardown" works again
      Then nothing remains allocated

      Examples:
        | break           |
        | raise           |
        | return nonsense |

  @DW-164 @resilience @needs-hooks
  Rule: Jobs without buffers run while the hook that lists the pools is broken
    Source: Slurm's Burst Buffer Guide, "Overview" and "How does burst_buffer.lua run?"

    Scenario Outline: The controller starts although that hook breaks
      Given "pools" makes its hook <break>
      Then a plain job runs and succeeds

      Examples:
        | break           |
        | raise           |
        | return nonsense |
