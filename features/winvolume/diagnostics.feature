Feature: What the node's log says about a failed call
  A node that never makes the call has nothing to log, so the scenario is not applicable.

  Background:
    Given the node has run a job on a fixed disk

  @WV-002 @diagnostics
  Rule: A node that meets error 4390 logs it
    Source: HTCondor ticket 6324, whose fix (commit 691aae24ec) still logs the error

    Scenario: The missing volume name of an ImDisk drive is in the log
      Given an ImDisk drive "X:" of 2GiB
      When the node is started with a slot in "X:\Execute"
      Then if GetVolumeNameForVolumeMountPoint failed with error 4390, the log gives that code

  @WV-027 @diagnostics
  Rule: Any other failure to identify a volume is logged with its code
    Source: HTCondor's partition_id.cpp, which logs the last error of both calls

    Scenario Outline: An I/O error is in the log
      Given a fixed disk "D:" of 2GiB
      And <call> fails on "D:" with error 1117
      When the node is started with a slot in "D:\Execute"
      Then if <call> failed with error 1117, the log gives that code

      Examples:
        | call                             |
        | GetVolumePathName                |
        | GetVolumeNameForVolumeMountPoint |

  @WV-028 @diagnostics @advisory
  Rule: A failure to measure a volume is logged with its code
    Source: a guess; without it, a slot that offers no space gives its administrator no cause

    Scenario: A corrupt disk's error is in the log
      Given a fixed disk "D:" of 2GiB
      And GetDiskFreeSpaceEx fails on "D:" with error 1393
      When the node is started with a slot in "D:\Execute"
      Then if GetDiskFreeSpaceEx failed with error 1393, the log gives that code

  @WV-038 @diagnostics
  Rule: The log gives the code that a call really failed with, in any slot
    Source: HTCondor's partition_id.cpp, which logs the last error of both calls

    Scenario Outline: The error of the second slot's disk is in the log
      Given a fixed disk "D:" of 2GiB
      And a fixed disk "E:" of 2GiB
      And <call> fails on "E:" with any error
      When the node is started with slots in "D:\Execute" and "E:\Execute"
      Then if <call> failed with that error, the log gives that code

      Examples:
        | call                             |
        | GetVolumePathName                |
        | GetVolumeNameForVolumeMountPoint |

  @WV-042 @diagnostics @advisory
  Rule: A failure to resolve EXECUTE is logged with its code
    Source: a guess; a path that stays unresolved may make one volume count as two

    Scenario: The error of a final path is in the log
      Given a fixed disk "D:" of 2GiB
      And GetFinalPathNameByHandle fails on "D:" with any error
      When the node is started with a slot in "D:\Execute"
      Then if GetFinalPathNameByHandle failed with that error, the log gives that code
