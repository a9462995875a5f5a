Feature: Disks made from snapshots

  Background:
    Given a service that runs scripts
    And the snapshot "conda" with a file "proof.txt"

  @GS-040 @snapshots
  Rule: One snapshot makes many disks, and writing to one changes no other
    Source: Google Batch ticket, whose reporter made many by hand; Batch API reference, InstancePolicy.disks

    Scenario: A write reaches neither a second disk nor a later job
      When each transport creates the job:
        """
        instance.disks = [
          { deviceName = "left", newDisk.snapshot = "{{conda}}" },
          { deviceName = "right", newDisk.snapshot = "{{conda}}" },
        ]
        task.volumes = [
          { deviceName = "left", mountPath = "/mnt/disks/left" },
          { deviceName = "right", mountPath = "/mnt/disks/right" },
        ]
        script = '''
        test "$(cat /mnt/disks/left/proof.txt)" = {{conda text}} || exit 41
        echo changed > /mnt/disks/left/proof.txt || exit 42
        test "$(cat /mnt/disks/right/proof.txt)" = {{conda text}} || exit 43
        '''
        """
      Then each job becomes SUCCEEDED
      When each transport creates it with:
        """
        script = 'test "$(cat /mnt/disks/left/proof.txt)" = {{conda text}} || exit 44'
        """
      Then each job becomes SUCCEEDED
      # Two snapshots in one job each show their own files.
      Given the snapshot "genome" with a file "deep/er/proof.txt"
      Then these jobs do as they say:
        """
        instance.disks = [
          { deviceName = "a-{{random}}", newDisk = { snapshot = "{{genome}}", type = "pd-ssd" } },
          { deviceName = "b-{{random}}", newDisk = { snapshot = "{{conda}}", type = "pd-balanced" } },
        ]
        task.volumes = [
          { deviceName = "b-{{random}}", mountPath = "/mnt/disks/conda", mountOptions = ["ro", "noload"] },
          { deviceName = "a-{{random}}", mountPath = "/mnt/disks/{{random}}" },
        ]
        script = '''
        test "$(cat /mnt/disks/conda/proof.txt)" = {{conda text}} || exit 41
        test "$(cat /mnt/disks/{{random}}/deep/er/proof.txt)" = {{genome text}} || exit 42
        if touch /mnt/disks/conda/new; then exit 43; fi
        '''
        ends = "SUCCEEDED"
        """

  @GS-041 @snapshots
  Rule: A data disk made from a snapshot ignores the size that the job gives
    Source: Batch API reference, Disk.sizeGb

    Scenario: A 20 GB snapshot is restored although the job says 10 GB
      When each transport creates the job:
        """
        instance.disks = [{ deviceName = "conda", newDisk = { snapshot = "{{conda}}", sizeGb = 10 } }]
        task.volumes = [{ deviceName = "conda", mountPath = "/mnt/disks/conda" }]
        script = 'test "$(cat /mnt/disks/conda/proof.txt)" = {{conda text}} || exit 41'
        """
      Then each job becomes SUCCEEDED

  @GS-042 @snapshots
  Rule: A job never succeeds without a snapshot that it asked for
    Source: Batch API reference, Disk.snapshot and InstancePolicy.bootDisk

    Scenario: A missing snapshot, or one for the boot disk, stops the job
      When each transport creates the job:
        """
        instance.disks = [{ deviceName = "conda", newDisk.snapshot = "{{conda}}" }]
        task.volumes = [{ deviceName = "conda", mountPath = "/mnt/disks/conda" }]
        script = 'true'
        """
      Then each job becomes SUCCEEDED
      And it is refused, or fails, with:
        """
        instance.disks = [{ deviceName = "conda", newDisk.snapshot = "{{conda}}-missing" }]
        """
      And it is refused, or fails, with:
        """
        instance.bootDisk.snapshot = "{{conda}}"
        """
