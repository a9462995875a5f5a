Feature: Retries and time limits

  Background:
    Given a service that runs scripts

  @GS-008 @core
  Rule: A failed task is retried as often as the job allows, and no more
    Source: Batch API reference, TaskSpec.maxRetryCount; Batch guide, BATCH_TASK_RETRY_ATTEMPT

    Scenario: A task that needs two retries succeeds only when it may have two
      When each transport creates the job:
        """
        task.maxRetryCount = 2
        script = 'test "$BATCH_TASK_RETRY_ATTEMPT" = 2'
        """
      Then each job becomes SUCCEEDED
      When each transport creates it with:
        """
        task.maxRetryCount = 1
        """
      Then each job becomes FAILED

    Scenario: Each task has its own retries, which start from the first runnable
      Then these jobs do as they say:
        """
        script = 'exit 1$BATCH_TASK_RETRY_ATTEMPT'
        ends = "FAILED with 10"

        task.maxRetryCount = 10
        script = 'exit 1$BATCH_TASK_RETRY_ATTEMPT'
        ends = "FAILED with 110"

        task.maxRetryCount = "{{2..9}}"
        script = 'test "$BATCH_TASK_RETRY_ATTEMPT" = 1'
        ends = "SUCCEEDED"

        task.maxRetryCount = 1
        group.taskEnvironments = [{ variables.N = "1" }, { variables.N = "0" }, { variables.N = "1" }]
        script = 'test "$BATCH_TASK_RETRY_ATTEMPT" = "$N"'
        ends = "SUCCEEDED"

        task.maxRetryCount = 1
        task.runnables = [
          { script.text = 'test "$BATCH_TASK_RETRY_ATTEMPT" = 0 || exit 41' },
          { script.text = 'exit 42' },
        ]
        ends = "FAILED with 41"
        """

  @GS-009 @core
  Rule: A lifecycle policy decides by exit code whether a task is retried
    Source: Batch API reference, LifecyclePolicy.action

    Scenario: A task that exits with 42 once is retried only where the policy says so
      Given the job:
        """
        task.maxRetryCount = 1
        script = 'test "$BATCH_TASK_RETRY_ATTEMPT" = 1 || exit 42'
        """
      When each transport creates a job with each of:
        | task.lifecyclePolicies = [{ action = "RETRY_TASK", actionCondition.exitCodes = [41, 42] }] |
        | task.lifecyclePolicies = [{ action = "RETRY_TASK", actionCondition.exitCodes = [41] }]     |
      Then each job becomes FAILED
      And the job before it becomes SUCCEEDED
      When each transport creates a job with each of:
        | task.lifecyclePolicies = [{ action = "FAIL_TASK", actionCondition.exitCodes = [41] }]     |
        | task.lifecyclePolicies = [{ action = "FAIL_TASK", actionCondition.exitCodes = [41, 42] }] |
      Then each job becomes FAILED
      And the job before it becomes SUCCEEDED
      # The policy is asked after each attempt, and grants no retry beyond maxRetryCount.
      Given the job:
        """
        task.maxRetryCount = 3
        script = 'exit 4$BATCH_TASK_RETRY_ATTEMPT'
        """
      Then these jobs do as they say:
        """
        task.lifecyclePolicies = [{ action = "RETRY_TASK", actionCondition.exitCodes = [40, 42] }]
        ends = "FAILED with 41"

        task.lifecyclePolicies = [{ action = "FAIL_TASK", actionCondition.exitCodes = [41, 4, 400] }]
        ends = "FAILED with 41"

        task.maxRetryCount = 1
        task.lifecyclePolicies = [{ action = "RETRY_TASK", actionCondition.exitCodes = [41, 40, 42] }]
        ends = "FAILED with 41"

        task.maxRetryCount = 1
        task.lifecyclePolicies = [{ action = "FAIL_TASK", actionCondition.exitCodes = [42] }]
        ends = "FAILED with 41"
        """

  @GS-010 @core @slow
  Rule: A task or a runnable that outlasts its time limit fails with exit code 50005
    Source: Batch troubleshooting guide, "Task runs over the maximum runtime (50005)"; Batch guide, "Limit run times for tasks and runnables using timeouts"

    Scenario: Only a script that is too slow is stopped
      When each transport creates a job with each of:
        | task = { maxRunDuration = "3600s", runnables = [{ script.text = "true", timeout = "3600s" }] } |
        | task = { maxRunDuration = "0.2s", runnables = [{ script.text = "sleep 3600" }] }               |
      Then the job before it becomes SUCCEEDED
      And each job becomes FAILED with 50005
      When each transport creates the job:
        """
        task.runnables = [{ script.text = "sleep 3600", timeout = "0.2s" }]
        """
      Then each job becomes FAILED with 50005
      # Each limit covers its own span, and the first to run out ends it.
      And these jobs do as they say:
        """
        task.maxRunDuration = "60s"
        task.runnables = [
          { script.text = 'true' },
          { script.text = 'true', timeout = "4s" },
          { script.text = 'sleep 5' },
          { script.text = 'true', timeout = "4s" },
        ]
        ends = "SUCCEEDED"

        task.maxRunDuration = "1.5s"
        task.runnables = [
          { script.text = 'sleep 1' }, { script.text = 'sleep 1' }, { script.text = 'sleep 1' },
          { script.text = 'sleep 1' }, { script.text = 'sleep 1' }, { script.text = 'sleep 1' },
          { script.text = 'sleep 1' }, { script.text = 'sleep 1' }, { script.text = 'sleep 1' },
          { script.text = 'sleep 1' }, { script.text = 'sleep 1' }, { script.text = 'sleep 1' },
        ]
        ends = "FAILED with 50005"

        task.maxRunDuration = "0.5s"
        task.runnables = [
          { script.text = 'sleep 3600', timeout = "3600s" },
          { script.text = 'sleep 3600', alwaysRun = true },
        ]
        ends = "FAILED with 50005"

        task.maxRunDuration = "3600s"
        task.runnables = [{ script.text = 'sleep 3600', timeout = "0.5s" }]
        ends = "FAILED with 50005"

        # A retry has its full time again.
        task = { maxRunDuration = "4s", maxRetryCount = 1 }
        script = 'test "$BATCH_TASK_RETRY_ATTEMPT" = 1 || sleep 3600'
        ends = "SUCCEEDED"

        task = { maxRunDuration = "1s", maxRetryCount = 1, lifecyclePolicies = [
          { action = "FAIL_TASK", actionCondition.exitCodes = [50005] },
        ] }
        script = 'test "$BATCH_TASK_RETRY_ATTEMPT" = 1 || sleep 3600'
        ends = "FAILED with 50005"
        """
