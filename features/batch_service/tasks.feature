Feature: Tasks

  Background:
    Given a service that runs scripts

  @GS-002 @core
  Rule: A job runs as many tasks as it asks for, and each knows its index
    Source: Batch API reference, TaskGroup.taskCount, TaskGroup.taskEnvironments and TaskGroupStatus

    Scenario: One task runs by default, and three when asked
      When each transport creates the job:
        """
        script = 'test "$BATCH_TASK_INDEX of $BATCH_TASK_COUNT" = "0 of 1"'
        """
      Then each job becomes SUCCEEDED
      And it has 1 task that succeeded, and no other
      When each transport creates the job:
        """
        group.taskCount = 3
        script = 'test "$BATCH_TASK_COUNT" = 3 && test "$BATCH_TASK_INDEX" -lt 3'
        """
      Then each job becomes SUCCEEDED
      And it has 3 tasks that succeeded, and no other
      # Three tasks among which each index occurs have each index once.
      And these jobs do as they say:
        """
        group.taskCount = 3
        script = 'test "$BATCH_TASK_INDEX" != 0 || exit 41'
        ends = "FAILED with 41"

        group.taskCount = 3
        script = 'test "$BATCH_TASK_INDEX" != 1 || exit 42'
        ends = "FAILED with 42"

        group.taskCount = 3
        script = 'test "$BATCH_TASK_INDEX" != 2 || exit 43'
        ends = "FAILED with 43"
        """

  @GS-003 @core
  Rule: One failed task fails its job
    Source: Batch API reference, JobStatus.State

    Scenario: The middle one of three tasks fails
      When each transport creates the job:
        """
        group.taskCount = 3
        script = 'test "$BATCH_TASK_INDEX" != 1 || exit 42'
        """
      Then each job becomes FAILED with 42

  @GS-006 @core
  Rule: A script gets the variables of its group, its task and its runnable, which wins
    Source: Batch API reference, TaskSpec.environment, Runnable.environment, TaskGroup.taskEnvironments and requireHostsFile

    Scenario: Variables from all three places reach two tasks
      When each transport creates the job:
        """
        group.taskEnvironments = [{ variables.OWN = "0" }, { variables.OWN = "1" }]
        task.environment.variables = { SHARED = "a {{random}}", CONTESTED = "task" }

        [[task.runnables]]
        environment.variables.CONTESTED = "runnable"
        script.text = '''
        test "$SHARED" = "a {{random}}" || exit 41
        test "$OWN" = "$BATCH_TASK_INDEX" || exit 42
        test "$CONTESTED" = runnable || exit 43
        '''
        """
      Then each job becomes SUCCEEDED
      And it has 2 tasks that succeeded, and no other

    Scenario: Values arrive unchanged, and nowhere but where they were set
      Then these jobs do as they say:
        """
        group.taskEnvironments = [{ variables = { FIRST = "x", OWN = "task" } }, {}]
        task.environment.variables = { ODD = " a='b' \"$HOME\" \\ é\n*", EMPTY = "", lower_9 = "x" }
        task.runnables = [
          { environment.variables = { OWN = "runnable", ONCE = "x" }, script.text = '''
            test "$OWN $ONCE $lower_9" = "runnable x x" || exit 41
            test "$ODD" = "$(printf ' a=\047b\047 "$HOME" \\ é\n*')" || exit 42
            test "${EMPTY-unset}" = "" || exit 43''' },
          { script.text = '''
            test "${ONCE-unset} $lower_9" = "unset x" || exit 44
            case "$BATCH_TASK_INDEX ${FIRST-unset} ${OWN-unset}" in
              "0 x task" | "1 unset unset") test "$BATCH_TASK_COUNT" = 2 || exit 45 ;;
              *) exit 46 ;;
            esac''' },
        ]
        ends = "SUCCEEDED"

        group.requireHostsFile = true
        script = 'grep -q . "$BATCH_HOSTS_FILE" || exit 41'
        ends = "SUCCEEDED"
        """
      And these jobs do as they say:
        """
        script = 'test -z "$ODD$OWN$ONCE$FIRST$lower_9" || exit 41'
        ends = "SUCCEEDED"
        """

  @GS-007 @core @slow
  Rule: No more tasks run at once than the job allows
    Source: Batch API reference, TaskGroup.parallelism and SchedulingPolicy

    Scenario: Two tasks wait while the first one runs
      When each transport creates the job:
        """
        group = { taskCount = 3, parallelism = 1 }
        script = 'sleep 3600'
        """
      Then each job becomes RUNNING
      And one of its tasks is running, and no other starts

    Scenario: A limit holds after a task has ended, and IN_ORDER starts tasks by index
      Then these jobs do as they say:
        """
        group = { taskCount = "{{4..6}}", parallelism = 2 }
        script = 'test "$BATCH_TASK_INDEX" = 0 || sleep 3600'
        stays = { SUCCEEDED = [0, 1], RUNNING = [1, 2] }

        group = { taskCount = 4, parallelism = 1, schedulingPolicy = "IN_ORDER" }
        script = 'case $BATCH_TASK_INDEX in 0 | 1) ;; 2) sleep 3600 ;; *) exit 41 ;; esac'
        stays = { SUCCEEDED = [2, 2], RUNNING = [1, 1] }
        """

  @GS-020 @core @slow
  Rule: No task passes a barrier until every task has reached it
    Source: Batch API reference, Runnable.Barrier

    Scenario: Tasks pass two barriers together, and wait for one that never arrives
      Given the job:
        """
        group = { taskCount = 2, parallelism = 2 }
        """
      Then these jobs do as they say:
        """
        task.runnables = [
          { barrier = {} },
          { barrier.name = "second" },
          { script.text = 'test "$BATCH_TASK_INDEX" = 0 || exit 41' },
        ]
        ends = "FAILED with 41"

        task.runnables = [
          { barrier = {} },
          { script.text = 'test "$BATCH_TASK_INDEX" = {{0..1}} || sleep 3600' },
          { barrier = {} },
          { script.text = 'exit 41' },
        ]
        stays = { RUNNING = [1, 2] }
        """
