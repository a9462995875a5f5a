"""The reference node with one defect each."""

import ntpath
import shutil
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import ClassVar

from mountproof.backends.mutation import Mutants
from mountproof.backends.reference_winvolume.node import MIB, Abort, Node, drive_root
from mountproof.backends.reference_winvolume.windows import CallError

NOT_READY, NOT_A_REPARSE_POINT = 21, 4390
DRIVE_RAMDISK = 6
STILL_ACTIVE = 259
FILE_PERSISTENT_ACLS = 8

mutant = Mutants()


@mutant("needs-volume-name", caught_by="WV-001")
class NeedsVolumeName(Node):
    """HTCondor 8.6.3: logs the error of the volume name, and aborts."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        raise error


@mutant("hides-4390", caught_by="WV-002")
class Hides4390(Node):
    """Carries on without a volume name, and says nothing."""

    def report(self, error: CallError) -> None:
        if error.code != NOT_A_REPARSE_POINT:
            super().report(error)


@mutant("id-per-directory", caught_by="WV-003")
class IdPerDirectory(Node):
    """Takes the directory for the volume when there is no volume name."""

    def volume_id(self, directory: str) -> str:
        volume = super().volume_id(directory)
        return volume if "Volume{" in volume else directory


@mutant("one-id-for-all", caught_by="WV-004")
class OneIdForAll(Node):
    """Gives every volume without a name the same, empty id."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        return ""


@mutant("ignores-reserve", caught_by="WV-005")
class IgnoresReserve(Node):
    """Offers the reserved space too."""

    def less_reserve(self, size: int) -> int:
        return size


@mutant("reserve-wraps", caught_by="WV-006")
class ReserveWraps(Node):
    """Subtracts the reserve from an unsigned number."""

    def less_reserve(self, size: int) -> int:
        return (size - self.reserved) % 2**64


@mutant("needs-final-path", caught_by="WV-007")
class NeedsFinalPath(Node):
    """As CPython 3.7's `Path.resolve`: error 1 is fatal to the job."""

    def resolve_sandbox(self, sandbox: str) -> str:
        return self.windows.final_path(sandbox)


@mutant("vague-refusal", caught_by="WV-008")
class VagueRefusal(Node):
    """Refuses a missing directory without saying which."""

    def check(self, directory: str) -> None:
        if not self.windows.file(directory).is_dir():
            raise Abort("bad configuration")


@mutant("case-sensitive-id", caught_by="WV-009")
class CaseSensitiveId(Node):
    """Takes `x:` and `X:` for two drives."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        return drive_root(mount_point)


@mutant("offers-total-size", caught_by="WV-010")
class OffersTotalSize(Node):
    """Reads the size of the volume instead of its free space."""

    def available(self, directory: str) -> int:
        return self.windows.space(directory)[1]


@mutant("unknown-drive-type", caught_by="WV-011")
class UnknownDriveType(Node):
    """Has no case for DRIVE_RAMDISK."""

    def check(self, directory: str) -> None:
        super().check(directory)
        if self.windows.drive_type(drive_root(directory)) == DRIVE_RAMDISK:
            raise Abort(f"{directory} is on a drive of unknown type")


@mutant("needs-mount-point", caught_by="WV-012")
class NeedsMountPoint(Node):
    """Aborts when the configured path has no mount point."""

    def volume_id(self, directory: str) -> str:
        self.windows.mount_point(directory)
        return super().volume_id(directory)


@mutant("never-resolves", caught_by="WV-013")
class NeverResolves(Node):
    """Takes a SUBST drive for a volume of its own."""

    def resolve(self, path: str) -> str:
        return path


@mutant("forgives-only-4390", caught_by="WV-014")
class ForgivesOnly4390(Node):
    """HTCondor 8.6.5: any other error of the volume name still aborts."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        if error.code != NOT_A_REPARSE_POINT:
            raise error
        return super().id_without_name(mount_point, error)


@mutant("needs-drive-letter", caught_by="WV-015")
class NeedsDriveLetter(Node):
    """Can measure only a path that starts with a drive letter."""

    def available(self, directory: str) -> int:
        return super().available(directory) if directory[1] == ":" else 0


@mutant("measures-drive-root", caught_by="WV-016")
class MeasuresDriveRoot(Node):
    """Cuts the path to its drive before measuring."""

    def available(self, directory: str) -> int:
        return super().available(drive_root(directory))


@mutant("id-by-letter", caught_by="WV-017")
class IdByLetter(Node):
    """Knows of no mount point but a drive's root."""

    def mount_point(self, path: str) -> str:
        return drive_root(path)


@mutant("probes-every-drive", caught_by="WV-018")
class ProbesEveryDrive(Node):
    """As Keras Tuner: measures all drives at start-up, and dies of any."""

    def start(self) -> None:
        try:
            for drive in self.windows.drives():
                self.windows.space(drive)
        except CallError as error:
            raise Abort(str(error)) from None
        super().start()


@mutant("ignores-quota", caught_by="WV-019")
class IgnoresQuota(Node):
    """Reads the volume's free space instead of the caller's."""

    def available(self, directory: str) -> int:
        return self.windows.space(directory)[2]


@mutant("32-bit-kib", caught_by="WV-020")
class ThirtyTwoBitKib(Node):
    """Keeps KiB in 32 bits, which wrap at 4 TiB."""

    def in_kib(self, size: int) -> int:
        return super().in_kib(size) % 2**32


@mutant("falls-back-to-boot-drive", caught_by="WV-021")
class FallsBackToBootDrive(Node):
    """Quietly moves a slot whose drive is not ready to `C:`."""

    def start(self) -> None:
        self.execute = [self._ready_or_boot_drive(directory) for directory in self.execute]
        super().start()

    def _ready_or_boot_drive(self, directory: str) -> str:
        try:
            self.available(directory)
        except CallError as error:
            return "C:\\" if error.code == NOT_READY else directory
        return directory


@mutant("dies-with-a-drive", caught_by="WV-022")
class DiesWithADrive(Node):
    """Aborts when one slot's drive cannot be measured."""

    def measure(self, directory: str) -> int:
        try:
            return self.available(directory)
        except CallError as error:
            raise Abort(str(error)) from None


@mutant("measures-once", caught_by="WV-023")
class MeasuresOnce(Node):
    """Offers for ever what it first measured."""

    @cached_property
    def _first_offers(self) -> list[int]:
        return super().offers()

    def offers(self) -> list[int]:
        return self._first_offers


@mutant("lists-known-errors", caught_by="WV-024")
class ListsKnownErrors(Node):
    """Does without a volume name only for the errors that its authors have met."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        if error.code not in (3, NOT_A_REPARSE_POINT):
            raise error
        return super().id_without_name(mount_point, error)


@mutant("trusts-mount-point", caught_by="WV-025")
class TrustsMountPoint(Node):
    """HTCondor 8.6.5: the mount point stands in for the volume name."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        return ntpath.normcase(mount_point)


@mutant("needs-acls", caught_by="WV-026")
class NeedsAcls(Node):
    """Cannot make a sandbox where it cannot set permissions."""

    def resolve_sandbox(self, sandbox: str) -> str:
        if not self.windows.file_system_flags(drive_root(sandbox)) & FILE_PERSISTENT_ACLS:
            raise OSError(f"cannot set permissions on {sandbox}")
        return super().resolve_sandbox(sandbox)


@mutant("logs-only-4390", caught_by="WV-027")
class LogsOnly4390(Node):
    """Leaves the code out for every error but the ticket's."""

    def report(self, error: CallError) -> None:
        self.log.append(str(error) if error.code == NOT_A_REPARSE_POINT else f"{error.call} failed")


@mutant("silent-probe", caught_by="WV-028")
class SilentProbe(Node):
    """Reads a failed measurement as no space, and says nothing."""

    def report(self, error: CallError) -> None:
        if error.call != "GetDiskFreeSpaceEx":
            super().report(error)


@mutant("cuts-path-at-space", caught_by="WV-029")
class CutsPathAtSpace(Node):
    """Leaves the quotes off EXECUTE when it makes a sandbox."""

    def make_sandbox(self, job: str, directory: str) -> str:
        return super().make_sandbox(job, directory.split()[0])


@mutant("shares-among-neighbours", caught_by="WV-030")
class SharesAmongNeighbours(Node):
    """Sees that slots share a volume only if their numbers follow each other."""

    def start(self) -> None:
        super().start()
        runs = enumerate(groupby(self._volume_ids))
        self._volume_ids = [str(number) for number, (_, slots) in runs for _ in slots]


@mutant("32-bit-reserve", caught_by="WV-031")
class ThirtyTwoBitReserve(Node):
    """Turns the reserve into bytes in 32 bits."""

    def less_reserve(self, size: int) -> int:
        return max(0, size - self.reserved % 2**32)


@mutant("ascii-only", caught_by="WV-032")
class AsciiOnly(Node):
    """Loses the letters of EXECUTE that its code page lacks."""

    def check(self, directory: str) -> None:
        super().check(directory.encode("ascii", "replace").decode())


@mutant("keeps-old-reserve", caught_by="WV-033")
class KeepsOldReserve(Node):
    """Takes a reserve of 0 for no setting, and keeps the one that it had."""

    last_reserve: ClassVar[int] = 0

    def start(self) -> None:
        self.reserved = KeepsOldReserve.last_reserve = self.reserved or self.last_reserve
        super().start()


@mutant("removes-every-sandbox", caught_by="WV-034")
class RemovesEverySandbox(Node):
    """Cleans up after a job by removing all sandboxes, those of running jobs too."""

    def remove_sandbox(self, sandbox: str) -> None:
        for directory in self.windows.file(sandbox).parent.glob("dir_*"):
            shutil.rmtree(directory, ignore_errors=True)


@mutant("ignores-cancel", caught_by="WV-035")
class IgnoresCancel(Node):
    """Lets a cancelled job run on."""

    def cancel(self, job: str) -> None:
        pass


@mutant("cancels-only-running-jobs", caught_by="WV-035")
class CancelsOnlyRunningJobs(Node):
    """Forgets the cancellation of a job that is still waiting for its slot."""

    def cancel(self, job: str) -> None:
        if any(self.windows.file(rf"{path}\dir_{job}").exists() for path in self.execute):
            super().cancel(job)


@mutant("runs-on-boot-drive", caught_by="WV-036")
class RunsOnBootDrive(Node):
    """Makes the sandbox on `C:` when it cannot make it in EXECUTE."""

    def make_sandbox(self, job: str, directory: str) -> str:
        with suppress(OSError):
            return super().make_sandbox(job, directory)
        return super().make_sandbox(job, "C:\\")


@mutant("one-id-per-server", caught_by="WV-037")
class OneIdPerServer(Node):
    """Takes all the shares of a server for one volume."""

    def id_without_name(self, mount_point: str, error: CallError) -> str:
        return mount_point.strip("\\").partition("\\")[0].upper()


@mutant("logs-first-slot-only", caught_by="WV-038")
class LogsFirstSlotOnly(Node):
    """Logs a failed call only if it is about the first slot's drive."""

    def report(self, error: CallError) -> None:
        if drive_root(self.execute[0]) in str(error):
            super().report(error)


@mutant("forgives-259", caught_by="WV-039")
class Forgives259(Node):
    """Takes STILL_ACTIVE for no exit status at all."""

    def run(self, job: str, script: str, slot: int) -> int:
        status = super().run(job, script, slot)
        return 0 if status == STILL_ACTIVE else status


@mutant("keeps-mapped-letter", caught_by="WV-040")
class KeepsMappedLetter(Node):
    """Resolves a path unless it leads to a share."""

    def resolve(self, path: str) -> str:
        resolved = super().resolve(path)
        return path if resolved.startswith("\\\\") else resolved


@mutant("checks-only-the-drive", caught_by="WV-041")
class ChecksOnlyTheDrive(Node):
    """Offers a slot whose drive exists, although its directory does not."""

    def check(self, directory: str) -> None:
        super().check(drive_root(directory))

    def available(self, directory: str) -> int:
        exists = self.windows.file(directory).is_dir()
        return super().available(directory if exists else drive_root(directory))


@mutant("resolves-in-silence", caught_by="WV-042")
class ResolvesInSilence(Node):
    """Keeps a path that it cannot resolve, and says nothing."""

    def report(self, error: CallError) -> None:
        if error.call != "GetFinalPathNameByHandle":
            super().report(error)


@mutant("ignores-exit-status", caught_by="WV-100")
class IgnoresExitStatus(Node):
    """Reports every job that ran as a success."""

    def run(self, job: str, script: str, slot: int) -> int:
        super().run(job, script, slot)
        return 0


@mutant("8-bit-exit-status", caught_by="WV-100")
class EightBitExitStatus(Node):
    """Keeps the low byte of an exit status, as on Unix."""

    def run(self, job: str, script: str, slot: int) -> int:
        return super().run(job, script, slot) % 256


@mutant("retries-failed-job", caught_by="WV-101")
class RetriesFailedJob(Node):
    """Runs a failed job a second time, unasked."""

    def run(self, job: str, script: str, slot: int) -> int:
        return super().run(job, script, slot) and super().run(job, script, slot)


@mutant("runs-in-execute", caught_by="WV-102")
class RunsInExecute(Node):
    """Makes no sandbox: jobs run in EXECUTE itself, which it empties after each."""

    def make_sandbox(self, job: str, directory: str) -> str:
        return directory

    def remove_sandbox(self, sandbox: str) -> None:
        for file in self.windows.file(sandbox).iterdir():
            file.unlink()


@mutant("keeps-sandbox", caught_by="WV-103")
class KeepsSandbox(Node):
    """Empties a job's sandbox, and leaves the directory."""

    def remove_sandbox(self, sandbox: str) -> None:
        for file in self.windows.file(sandbox).iterdir():
            file.unlink()


@mutant("guesses-free-space", caught_by="WV-104")
class GuessesFreeSpace(Node):
    """Offers a default size when a volume has, or seems to have, no space."""

    def measure(self, directory: str) -> int:
        return super().measure(directory) or 1024 * MIB


@mutant("cleans-too-high", caught_by="WV-105")
class CleansTooHigh(Node):
    """Removes stray files from the parent of EXECUTE when it starts, and not from EXECUTE."""

    def check(self, directory: str) -> None:
        super().check(directory)
        for file in self.windows.file(ntpath.dirname(directory)).glob("*.txt"):
            file.unlink()
