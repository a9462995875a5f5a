Feature: What CreateJob accepts

  Background:
    Given a service that runs scripts

  @GS-013 @core
  Rule: A job is named by its id, which no second job can take
    Source: Batch API reference, CreateJobRequest.job_id; Google's AIP-133

    Scenario: The id names the job, and is refused the second time
      When each transport creates the job:
        """
        request.jobId = "job-{{random}}"
        job.name = "projects/other/locations/us-west1/jobs/ignored"
        """
      Then each job is named by its id, for the other transport too
      And the same request is refused with ALREADY_EXISTS
      And each job becomes SUCCEEDED
      And the same request is refused with ALREADY_EXISTS
      And no other region shows its job

  @GS-014 @core
  Rule: A repeated request id makes no second job
    Source: Batch API reference, CreateJobRequest.request_id; Google's AIP-155

    Scenario: A request is repeated, and then another is made
      When each transport creates the job:
        """
        request.requestId = "{{uuid}}"
        job.labels.request = "r{{random}}"
        """
      And the same request is sent again
      And each transport creates it with:
        """
        request.requestId = "{{uuid}}"
        """
      Then each job becomes SUCCEEDED
      And each request has made one job

  @GS-015 @core
  Rule: A request outside the documented limits is refused with INVALID_ARGUMENT
    Source: Batch API reference, CreateJobRequest, Job, TaskGroup, TaskSpec and LocationPolicy; google.rpc.Code

    Scenario: Requests at each limit are accepted, and those past it refused
      When each transport creates a job with each of:
        | request.jobId = "a63-{{random}}-0123456789-0123456789-0123456789-012345678" |
        | job.priority = 99                                                           |
        | task.maxRetryCount = 10                                                     |
        | group = { schedulingPolicy = "IN_ORDER", taskCount = 2, parallelism = 1 }   |
      Then each job becomes SUCCEEDED
      And a job with any of these is refused with INVALID_ARGUMENT:
        | request.jobId = "a64-{{random}}-0123456789-0123456789-0123456789-0123456789" |
        | request.jobId = "Upper-{{random}}"                                           |
        | request.jobId = "1-{{random}}"                                               |
        | request.jobId = "a{{random}}-"                                               |
        | request.requestId = "00000000-0000-0000-0000-000000000000"                   |
        | request.jobId = "a_{{random}}"                                               |
        | request.jobId = "aB{{random}}"                                               |
        | request.jobId = "-a{{random}}"                                               |
        | request.requestId = "not-a-uuid"                                             |
        | job.priority = 100                                                           |
        | job.priority = -1                                                            |
        | task.maxRetryCount = -1                                                      |
        | job.taskGroups = []                                                          |
        | task.runnables = []                                                          |
        | task.maxRetryCount = 11                                                      |
        | group = { schedulingPolicy = "IN_ORDER", taskCount = 2, parallelism = 2 }    |
      And a job with any of these is refused with INVALID_ARGUMENT:
        | job.allocationPolicy.location.allowedLocations = ["regions/us-central1", "zones/us-west1-a"] |

  @GS-016 @core
  Rule: A call without valid credentials is refused with UNAUTHENTICATED
    Source: Batch API protos, the OAuth scope of BatchService; google.rpc.Code

    Scenario: A made-up token can neither create, read nor end a job
      When each transport creates the job:
        """
        script = 'sleep 3600'
        """
      Then with a made-up token, each call about the job is refused with UNAUTHENTICATED
      And each job becomes RUNNING

  @GS-022 @core
  Rule: A call about something that does not exist, or with a malformed query, is refused
    Source: google.rpc.Code; Google's AIP-158 and AIP-160

    Scenario: Beside a job that exists, unknown names and bad queries are refused
      When each transport creates a job with each of:
        | request.jobId = "job-{{random}}" |
      Then each job becomes SUCCEEDED
      And these calls are refused:
        | call         | request                                        | code             |
        | GetJob       | name = "{{job}}x"                              | NOT_FOUND        |
        | GetJob       | name = "{{parent}}/jobs/job"                   | NOT_FOUND        |
        | CancelJob    | name = "{{job}}x"                              | NOT_FOUND        |
        | DeleteJob    | name = "{{job}}x"                              | NOT_FOUND        |
        | GetTask      | name = "{{task}}1"                             | NOT_FOUND        |
        | ListJobs     | parent = "{{parent}}", pageSize = -1           | INVALID_ARGUMENT |
        | ListTasks    | parent = "{{group}}", pageSize = -1            | INVALID_ARGUMENT |
        | ListJobs     | parent = "{{parent}}", filter = "(labels.a=b"  | INVALID_ARGUMENT |
