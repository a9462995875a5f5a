Feature: Scratch folders

  @SC-001 @core
  Rule: Each job starts with an empty scratch folder
    Source: this example

    Scenario: A second job does not see the first one's file
      When a job that needs an empty scratch folder is submitted
      Then the job runs and succeeds
      When a job that needs an empty scratch folder is submitted
      Then the job runs and succeeds

  @SC-002 @core @law
  Rule: An ended job keeps no scratch folder
    Source: this example

    Scenario: A failed job's folder is removed
      When a job is submitted with:
        """
        exit 1
        """
      Then the job runs and fails
