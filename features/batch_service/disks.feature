Feature: Disks

  Background:
    Given a service that runs scripts

  @GS-030 @disks
  Rule: A new disk or local SSD is mounted where its volume says, empty and writable
    Source: Batch guide, "Create and run a job that uses storage volumes"; Batch API reference, Volume.mountPath

    Scenario: One runnable reads what another wrote on a new disk
      Given the job:
        """
        instance.machineType = "n1-standard-1"
        task.computeResource = { cpuMilli = 1000, memoryMib = 1000 }
        task.volumes = [{ deviceName = "device", mountPath = "/mnt/disks/scratch" }]

        [[task.runnables]]
        script.text = '''
        cd /mnt/disks/scratch || exit 41
        test -z "$(ls -A | grep -v '^lost+found$')" || exit 42
        echo {{random}} > written || exit 43
        '''

        [[task.runnables]]
        script.text = 'test "$(cat /mnt/disks/scratch/written)" = {{random}} || exit 44'
        """
      When each transport creates a job with each of:
        | instance.disks = [{ deviceName = "device", newDisk = { type = "pd-balanced", sizeGb = 10 } }] |
        | instance.disks = [{ deviceName = "device", newDisk = { type = "local-ssd", sizeGb = 375 } }]  |
      Then the job before it becomes SUCCEEDED
      And each job becomes SUCCEEDED
      # The disks of those jobs went with their VMs.
      And these jobs do as they say:
        """
        instance.disks = [{ deviceName = "device", newDisk = { type = "pd-balanced", sizeGb = 10 } }]
        ends = "SUCCEEDED"
        """

  @GS-031 @disks
  Rule: Each volume shows the files of the image behind its device name
    Source: Batch API reference, Disk.image, AttachedDisk.deviceName and Volume.deviceName

    Scenario: Two images are mounted in the opposite order to their disks
      Given the image "genome" with a file "data/proof.txt"
      And the image "tools" with a file "data/proof.txt"
      When each transport creates the job:
        """
        instance.disks = [
          { deviceName = "first", newDisk.image = "{{genome}}" },
          { deviceName = "second", newDisk.image = "{{tools}}" },
        ]
        task.volumes = [
          { deviceName = "second", mountPath = "/mnt/disks/tools" },
          { deviceName = "first", mountPath = "/mnt/disks/genome" },
        ]
        script = '''
        test "$(cat /mnt/disks/genome/data/proof.txt)" = {{genome text}} || exit 41
        test "$(cat /mnt/disks/tools/data/proof.txt)" = {{tools text}} || exit 42
        '''
        """
      Then each job becomes SUCCEEDED

  @GS-032 @disks
  Rule: A volume with the mount option "ro" refuses writes
    Source: Batch API reference, Volume.mountOptions

    Scenario: Of two disks, only the one without "ro" can be written
      When each transport creates the job:
        """
        instance.disks = [
          { deviceName = "locked", newDisk.sizeGb = 10 },
          { deviceName = "open", newDisk.sizeGb = 10 },
        ]
        task.volumes = [
          { deviceName = "locked", mountPath = "/mnt/disks/locked", mountOptions = ["ro"] },
          { deviceName = "open", mountPath = "/mnt/disks/open" },
        ]
        script = '''
        touch /mnt/disks/open/new || exit 41
        test -d /mnt/disks/locked || exit 42
        if touch /mnt/disks/locked/new; then exit 43; fi
        '''
        """
      Then each job becomes SUCCEEDED
      # The option counts among others, and on a disk from an image.
      Given the image "tools" with a file "proof.txt"
      Then these jobs do as they say:
        """
        instance.disks = [
          { deviceName = "a-{{random}}", newDisk = { image = "{{tools}}", type = "pd-ssd" } },
          { deviceName = "b-{{random}}", newDisk.image = "{{tools}}" },
          { deviceName = "c-{{random}}", newDisk.sizeGb = 500 },
        ]
        task.volumes = [
          { deviceName = "b-{{random}}", mountPath = "/mnt/disks/b/{{random}}", mountOptions = ["rw", "errors=remount-ro"] },
          { deviceName = "a-{{random}}", mountPath = "/mnt/disks/A_1.{{random}}", mountOptions = ["noatime", "ro", "nodev"] },
          { deviceName = "c-{{random}}", mountPath = "/mnt/disks/c", mountOptions = ["noatime"] },
        ]
        script = '''
        touch /mnt/disks/b/{{random}}/new /mnt/disks/c/new || exit 41
        cd /mnt/disks/A_1.{{random}} || exit 42
        if test -e new || touch new; then exit 43; fi
        test "$(cat proof.txt)" = {{tools text}} || exit 44
        '''
        ends = "SUCCEEDED"
        """

  @GS-033 @disks
  Rule: An existing disk is mounted with its files, and is not formatted
    Source: Batch guide, "Create and run a job that uses storage volumes"; Batch API reference, AttachedDisk.existingDisk

    Scenario: A job in the disk's zone reads it
      Given the disk "archive" with a file "data/proof.txt"
      When each transport creates the job:
        """
        job.allocationPolicy.location.allowedLocations = ["zones/us-central1-a"]
        instance.disks = [{ deviceName = "old", existingDisk = "{{archive}}" }]
        task.volumes = [{ deviceName = "old", mountPath = "/mnt/disks/old", mountOptions = ["ro"] }]
        script = 'test "$(cat /mnt/disks/old/data/proof.txt)" = {{archive text}} || exit 41'
        """
      Then each job becomes SUCCEEDED

  @GS-034 @disks
  Rule: A job never succeeds without an image or an existing disk that it asked for
    Source: Batch API reference, Disk.image and AttachedDisk.existingDisk

    Scenario: A missing image or disk stops the job
      Given the image "tools" with a file "proof.txt"
      And the disk "archive" with a file "proof.txt"
      And the job:
        """
        job.allocationPolicy.location.allowedLocations = ["zones/us-central1-a"]
        task.volumes = [{ deviceName = "data", mountPath = "/mnt/disks/data", mountOptions = ["ro"] }]
        """
      Then these jobs do as they say:
        """
        instance.disks = [{ deviceName = "data", newDisk.image = "{{tools}}" }]
        ends = "SUCCEEDED"
        """
      And it is refused, or fails, with:
        """
        instance.disks = [{ deviceName = "data", newDisk.image = "{{tools}}-missing" }]
        """
      And it is refused, or fails, with:
        """
        instance.disks = [{ deviceName = "data", existingDisk = "{{archive}}-missing" }]
        """

  @GS-035 @disks @slow
  Rule: Each VM has new disks of its own, and runs no more tasks at once than the job allows
    Source: Batch API reference, InstancePolicy.disks and TaskGroup.taskCountPerNode

    Scenario: Two tasks that would fit on one VM never meet on a disk
      Then these jobs do as they say:
        """
        group = { taskCount = 2, taskCountPerNode = 1 }
        instance.machineType = "c2-standard-4"
        instance.disks = [{ deviceName = "own", newDisk.sizeGb = 10 }]
        task.computeResource = { cpuMilli = 500, memoryMib = 16 }
        task.volumes = [{ deviceName = "own", mountPath = "/mnt/disks/own" }]
        script = '(set -C; echo > /mnt/disks/own/taken) || exit 41; sleep 3600'
        stays = { RUNNING = [1, 2] }
        """
