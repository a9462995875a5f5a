Feature: Our own regressions

  @ACME-001
  Rule: A failed job's buffer is torn down once
    Source: our ticket 123

    Scenario: One teardown follows a failure
      When a job is submitted with:
        """
        #DW jobdw capacity=1GiB access_mode=striped type=scratch
        exit 1
        """
      Then the job runs and fails
      And DataWarp has served "teardown" 1 time
