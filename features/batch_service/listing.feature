Feature: Listing jobs and tasks

  Background:
    Given a service that runs scripts

  @GS-017 @core
  Rule: Pages hold each item once, in the order that was asked for
    Source: Batch API reference, ListJobsRequest and ListTasksRequest; Google's AIP-158

    Scenario: Three jobs and three tasks are listed two at a time
      When each transport creates a job with each of:
        | request.jobId = "b-{{random}}" |
        | request.jobId = "c-{{random}}" |
      And each transport creates the job:
        """
        request.jobId = "a-{{random}}"
        group.taskCount = 3
        """
      Then each job becomes SUCCEEDED
      And it has 3 tasks that succeeded, and no other
      And pages of 2 list each job once
      And pages of 2 list each of its tasks once
      And ListJobs answers as follows:
        | orderBy          | jobs    |
        | name             | 3, 1, 2 |
        | name desc        | 2, 1, 3 |
        | create_time      | 1, 2, 3 |
        | create_time desc | 3, 2, 1 |

  @GS-018 @core
  Rule: A filter lists what matches it, and nothing else
    Source: Batch guide, "View jobs and tasks"; Batch API reference, ListTasksRequest.filter

    Scenario: Jobs are found by label and state, and tasks by state
      When each transport creates the job:
        """
        job.labels.team = "research"
        script = 'false'
        """
      Then each job becomes FAILED
      When each transport creates a job with each of:
        | script = 'true' |
      And each transport creates the job:
        """
        job.labels = { team = "sales", deadline = "soon" }
        job.allocationPolicy.labels.team = "research"
        """
      Then the job before it becomes SUCCEEDED
      And each job becomes SUCCEEDED
      And it has 1 task that succeeded, and no other
      And ListJobs answers as follows:
        | filter                                              | jobs |
        | labels.team="research"                              | 1, 2 |
        | labels.team="nobody"                                |      |
        | status.state="SUCCEEDED"                            | 2, 3 |
        | labels.team="research" AND status.state="SUCCEEDED" | 2    |
        | labels.team="sales" OR status.state="FAILED"        | 1, 3 |
        | labels.team="resear"                                |      |
        | NOT status.state="FAILED"                           | 2, 3 |
        | labels.deadline:*                                   | 3    |
        | allocationPolicy.labels.team=research               | 3    |
        | labels.deadline="research"                          |      |
      And ListJobs answers as follows:
        | filter                                                                | jobs |
        | (labels.team=research AND status.state="FAILED") OR labels.deadline:* | 1, 3 |
        | labels.team=research AND (status.state="FAILED" OR labels.deadline:*) | 1    |
      And ListTasks answers as follows:
        | filter          | tasks |
        | State=SUCCEEDED | 1     |
        | State=RUNNING   | 0     |
        | State=FAILED    | 0     |
