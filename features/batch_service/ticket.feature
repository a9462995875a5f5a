Feature: The job from the Batch ticket

  Background:
    Given a service that runs scripts

  @GS-001 @snapshots
  Rule: The service runs the ticket's job on the snapshot's files
    Source: Google Batch ticket, "special device UUID= does not exist"

    Background:
      Given the job:
        """
        script = "ls /mnt/disks/conda"
        job.labels = { env = "testing", type = "script" }
        job.logsPolicy.destination = "CLOUD_LOGGING"
        group.taskCount = 4
        instance.machineType = "c2-standard-4"
        task.computeResource = { cpuMilli = 500, memoryMib = 16 }
        task.maxRunDuration = "3600s"

        [[task.volumes]]
        deviceName = "conda_disk"
        mountPath = "/mnt/disks/conda"
        mountOptions = ["ro", "noload"]
        """

    Scenario: The ticket's job runs on a blank disk, as a control
      When each transport creates it with:
        """
        [[instance.disks]]
        deviceName = "conda_disk"
        newDisk = { type = "pd-standard", sizeGb = 100 }
        """
      Then each job becomes SUCCEEDED
      And it has 4 tasks that succeeded, and no other

    Scenario: The ticket's job reads an image, as a control
      Given the image "conda" with a file "envs/proof.txt"
      When each transport creates it with:
        """
        [[instance.disks]]
        deviceName = "conda_disk"
        newDisk = { type = "pd-standard", sizeGb = 100, image = "{{conda}}" }
        """
      Then each job becomes SUCCEEDED
      And it has 4 tasks that succeeded, and no other
      # An empty directory would satisfy ls.
      When each transport creates it with:
        """
        script = 'test "$(cat /mnt/disks/conda/envs/proof.txt)" = {{conda text}} || exit 41'
        """
      Then each job becomes SUCCEEDED

    Scenario: The ticket's job reads its snapshot
      Given the snapshot "conda" with a file "envs/proof.txt"
      When each transport creates it with:
        """
        [[instance.disks]]
        deviceName = "conda_disk"
        newDisk = { type = "pd-standard", sizeGb = 100, snapshot = "{{conda}}" }
        """
      Then each job becomes SUCCEEDED
      And it has 4 tasks that succeeded, and no other
      # An empty directory would satisfy ls.
      When each transport creates it with:
        """
        script = 'test "$(cat /mnt/disks/conda/envs/proof.txt)" = {{conda text}} || exit 41'
        """
      Then each job becomes SUCCEEDED
