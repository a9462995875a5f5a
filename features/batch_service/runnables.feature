Feature: Runnables

  Background:
    Given a service that runs scripts

  @GS-004 @core
  Rule: A task ends at its first failed runnable, and reports that one's exit code
    Source: Batch API reference, TaskExecution.exitCode and Runnable.alwaysRun

    Scenario: Later runnables neither delay nor hide a failure
      When each transport creates the job:
        """
        task.runnables = [
          { script.text = 'exit $((6 * 7))' },
          { script.text = 'sleep 3600' },
          { script.text = 'exit 43', alwaysRun = true },
        ]
        """
      Then each job becomes FAILED with 42

    Scenario: Every way in which a script can end is reported
      Then these jobs do as they say:
        """
        script = 'exit 1'
        ends = "FAILED with 1"

        script = 'exit {{2..125}}'
        ends = "FAILED with {{2..125}}"

        script = 'no-such-command-{{random}}'
        ends = "FAILED with 127"

        script = 'exit {{200..254}}'
        ends = "FAILED with {{200..254}}"

        script = 'exit 255'
        ends = "FAILED with 255"

        script = 'kill -9 $$; exit 41'
        ends = "FAILED"

        task.runnables = [{ script.text = 'exit 43' }, { script.text = 'exit 42', alwaysRun = true }]
        ends = "FAILED with 43"

        # More than a pipe holds, on both streams.
        script = 'printf "%0200000d" 0; printf "error: %0200000d" 0 >&2'
        ends = "SUCCEEDED"
        """

  @GS-005 @core @slow
  Rule: Runnables run in order, and neither an ignored status nor a background one fails the task
    Source: Batch API reference, TaskSpec.runnables

    Scenario: A task goes on past a background runnable and an ignored failure
      When each transport creates the job:
        """
        task.runnables = [
          { script.text = 'sleep 3600', background = true },
          { script.text = 'echo first > /tmp/{{random}}; exit 41', ignoreExitStatus = true },
          { script.text = 'test "$(cat /tmp/{{random}})" = first || exit 42' },
        ]
        """
      Then each job becomes SUCCEEDED
      When each transport creates it with:
        """
        task.runnables = [
          { script.text = 'exit 41', ignoreExitStatus = true },
          { script.text = 'exit 42' },
        ]
        """
      Then each job becomes FAILED
      # A background runnable really runs, and fails its task if it exits with an error.
      And these jobs do as they say:
        """
        task.runnables = [
          { background = true, script.text = '''
            until test -e /tmp/{{random}}-asked; do sleep 0.1; done
            touch /tmp/{{random}}-answered; sleep 3600''' },
          { script.text = 'true' },
          { script.text = '''
            touch /tmp/{{random}}-asked
            until test -e /tmp/{{random}}-answered; do sleep 0.1; done; exit 41''' },
        ]
        ends = "FAILED with 41"

        task.runnables = [
          { script.text = 'touch /tmp/{{random}}; exit 41', background = true },
          { script.text = 'until test -e /tmp/{{random}}; do sleep 0.1; done; sleep 2' },
        ]
        ends = "FAILED with 41"

        task.runnables = [
          { script.text = 'true', background = true },
          { script.text = 'exit 41', background = true, ignoreExitStatus = true },
          { script.text = 'sleep 1; exit 42', ignoreExitStatus = true },
          { script.text = 'sleep 3600', background = true },
        ]
        ends = "SUCCEEDED"
        """

  @GS-019 @core @slow
  Rule: After a failure, the runnables with alwaysRun run, and no others
    Source: Batch API reference, Runnable.alwaysRun

    Scenario: Each alwaysRun runnable runs once, in its place
      When jobs are created with these runnables:
        | exits, succeeds alwaysRun, succeeds, exits alwaysRun, succeeds alwaysRun    |
        | exits, exits ignoreExitStatus, exits alwaysRun ignoreExitStatus, succeeds   |
        | times out, succeeds alwaysRun                                               |
        | succeeds alwaysRun, exits alwaysRun ignoreExitStatus, succeeds              |
        | exits alwaysRun, succeeds                                                   |
      Then each runnable ran exactly when its flags say so
      # These need no file that outlives an attempt.
      And these jobs do as they say:
        """
        task.runnables = [
          { script.text = 'exit 41' },
          { script.text = 'true', alwaysRun = true },
          { script.text = 'sleep 3600' },
        ]
        ends = "FAILED with 41"

        task.runnables = [
          { script.text = 'exit 41' },
          { script.text = 'true' },
          { script.text = 'sleep 3600', alwaysRun = true },
        ]
        stays = { RUNNING = [1, 1] }
        """

  @GS-021 @core
  Rule: A script is text or a path, and runs under /bin/sh unless its first line names an interpreter
    Source: Batch API reference, Runnable.Script

    Scenario: Scripts run from text and from files
      Then these jobs do as they say:
        """
        script = "#!/bin/cat\nexit 41"
        ends = "SUCCEEDED"

        # A plain shell goes on after a failed command, and after a variable that is not set.
        script = "false\necho $unset_{{random}}\nexit {{2..125}}"
        ends = "FAILED with {{2..125}}"

        task.runnables = [
          { script.text = 'printf "#!/bin/sh\nexit 42" > /tmp/{{name}}; chmod +x /tmp/{{name}}' },
          { script.path = "/tmp/{{name}}" },
        ]
        ends = "FAILED with 42"

        task.runnables = [{ script.path = "/tmp/missing-{{random}}" }]
        ends = "FAILED"
        """
