"""Mutants that send the service a job other than the one that was asked for."""

from mountproof.backends.reference_batch.job_file import LOCAL_SSD_GB, PREEMPTED, JobFile, Json
from mountproof.backends.reference_batch.registry import job_mutant


def without(storage: Json, key: str) -> Json:
    return {name: value for name, value in storage.items() if name != key}


@job_mutant("blank-for-snapshot", caught_by="GB-001")
class ForgetsTheSnapshot(JobFile):
    """Makes a blank disk where a snapshot was named."""

    def new_disk(self, storage: Json) -> Json:
        return without(super().new_disk(storage), "snapshot")


@job_mutant("one-task", caught_by="GB-009")
class RunsOneTask(JobFile):
    """Leaves the task count at its default."""

    def task_count(self) -> int:
        return 1


@job_mutant("no-time-limit", caught_by="GB-011")
class DropsTheTimeLimit(JobFile):
    """dsub before 0.5.1: accepts a time limit and does not pass it on."""

    def time_limit(self) -> Json:
        return {}


@job_mutant("drops-disks", caught_by="GB-016")
class DropsFilledDisks(JobFile):
    """dsub 0.5.6: accepts an image or an existing disk, and attaches nothing."""

    def storage(self) -> list[Json]:
        return [each for each in super().storage() if each["kind"] not in ("image", "existing")]


@job_mutant("works-elsewhere", caught_by="GB-020")
class WorksInTmp(JobFile):
    """Nextflow issue 3095: attaches the disk, and has the script work in /tmp."""

    def path_for_script(self, storage: Json) -> str:
        return "/tmp" if storage["kind"] == "blank" else super().path_for_script(storage)


@job_mutant("default-size", caught_by="GB-021")
class IgnoresTheSize(JobFile):
    """Nextflow issue 1331: makes every disk of the default size."""

    def new_disk(self, storage: Json) -> Json:
        return super().new_disk(without(storage, "size_gb"))


@job_mutant("default-type", caught_by="GB-022")
class IgnoresTheType(JobFile):
    """Makes every persistent disk of the default type."""

    def new_disk(self, storage: Json) -> Json:
        return super().new_disk(without(storage, "type"))


@job_mutant("standard-boot-disk", caught_by="GB-023")
class BootsFromAStandardDisk(JobFile):
    """dsub 0.5.6: asks for a pd-standard boot disk whatever the machine."""

    def machine(self) -> Json:
        return {**super().machine(), "bootDisk": {"type": "pd-standard"}}


@job_mutant("too-few-ssds", caught_by="GB-024")
class CountsSsdsBySizeAlone(JobFile):
    """Nextflow issue 3948: asks for one local SSD on a machine that needs two."""

    def local_ssds(self, size_gb: int) -> int:
        return -(-size_gb // LOCAL_SSD_GB)


@job_mutant("blank-for-image", caught_by="GB-025")
class ForgetsTheImage(JobFile):
    """Makes a blank disk where an image was named."""

    def new_disk(self, storage: Json) -> Json:
        return without(super().new_disk(storage), "image")


@job_mutant("blank-for-existing", caught_by="GB-026")
class ReplacesTheExistingDisk(JobFile):
    """Makes a new disk where an existing one was named."""

    def disk(self, storage: Json) -> Json:
        is_existing = storage["kind"] == "existing"
        blank = {**without(storage, "source"), "kind": "blank"}
        return super().disk(blank if is_existing else storage)


@job_mutant("last-storage-only", caught_by="GB-027")
class KeepsTheLastStorage(JobFile):
    """Lets each storage that a job asks for replace the one before."""

    def storage(self) -> list[Json]:
        return super().storage()[-1:]


@job_mutant("writable-bucket", caught_by="GB-028")
class MountsBucketsWritable(JobFile):
    """Never mounts a bucket read-only."""

    def bucket_options(self, storage: Json) -> list[str]:
        return super().bucket_options(without(storage, "read_only"))


@job_mutant("no-billing-project", caught_by="GB-029")
class DropsTheBillingProject(JobFile):
    """Nextflow issue 4780: mounts a requester-pays bucket without saying who pays."""

    def bucket_options(self, storage: Json) -> list[str]:
        return super().bucket_options(without(storage, "billing_project"))


@job_mutant("inverted-read-only", caught_by="GB-030")
class InvertsReadOnly(JobFile):
    """Mounts a snapshot's disk writable when asked for read-only, and the other way round."""

    def is_read_only(self, storage: Json) -> bool:
        asked = super().is_read_only(storage)
        return not asked if storage["kind"] == "snapshot" else asked


@job_mutant("no-mount-options", caught_by="GB-031")
class DropsMountOptions(JobFile):
    """Passes on no mount option but `ro`."""

    def disk_options(self, storage: Json) -> list[str]:
        return super().disk_options({**storage, "mount_options": []})


@job_mutant("first-snapshot", caught_by="GB-032")
class ReusesTheFirstSnapshot(JobFile):
    """Makes all of a job's snapshot disks from the first snapshot."""

    def new_disk(self, storage: Json) -> Json:
        snapshots = [each for each in self.storage() if each["kind"] == "snapshot"]
        return super().new_disk(snapshots[0] if storage in snapshots else storage)


@job_mutant("no-retries", caught_by="GB-048")
class DropsRetries(JobFile):
    """Accepts a number of retries and does not pass it on."""

    def retry_policy(self) -> Json:
        return {}


@job_mutant("retries-everything", caught_by="GB-049")
class RetriesEveryFailure(JobFile):
    """Cromwell issue 7489: spends the retries for preemption on any failure."""

    def retry_policy(self) -> Json:
        return without(super().retry_policy(), "lifecyclePolicies")


@job_mutant("runs-twice", caught_by="GB-003")
class RunsTheScriptTwice(JobFile):
    """Sends the script as two runnables."""

    def task(self) -> Json:
        task = super().task()
        return {**task, "runnables": task["runnables"] * 2}


@job_mutant("rewrites-script", caught_by="GB-018")
class FillsTheScriptIn(JobFile):
    """Takes the script for a template, and so halves its doubled braces."""

    def __init__(self, request: Json) -> None:
        super().__init__({**request, "script": request["script"].replace("{{", "{")})


@job_mutant("own-billing-project", caught_by="GB-029")
class BillsItsOwnProject(JobFile):
    """Has the job's project pay for a bucket, whichever was named."""

    def bucket_options(self, storage: Json) -> list[str]:
        payer = {"billing_project": "demo"} if "billing_project" in storage else {}
        return super().bucket_options({**storage, **payer})


class RetriesTheseCodes(JobFile):
    codes: tuple[int, ...]

    def retry_policy(self) -> Json:
        policy = super().retry_policy()
        for each in policy.get("lifecyclePolicies", ()):
            each["actionCondition"]["exitCodes"] = list(self.codes)
        return policy


@job_mutant("retries-other-codes", caught_by="GB-048")
class RetriesOtherCodes(RetriesTheseCodes):
    """Nextflow issue 5827: retries other exit codes than were asked for."""

    codes = (50002,)


@job_mutant("retries-more-codes", caught_by="GB-049")
class RetriesMoreCodes(RetriesTheseCodes):
    """Spends the retries for preemption on a VM that was recreated, too."""

    codes = (PREEMPTED, 50006)


@job_mutant("no-machine-type", caught_by="GB-060")
class DropsTheMachineType(JobFile):
    """Accepts a machine type and does not pass it on."""

    def machine(self) -> Json:
        return without(super().machine(), "machineType")


@job_mutant("never-spot", caught_by="GB-060")
class NeverAsksForSpot(JobFile):
    """Runs every job on standard VMs."""

    def machine(self) -> Json:
        return without(super().machine(), "provisioningModel")


@job_mutant("limit-in-milliseconds", caught_by="GB-060")
class ReadsSecondsAsMilliseconds(JobFile):
    """Sends a time limit that is 1,000 times too short."""

    def time_limit(self) -> Json:
        seconds = self.request.get("time_limit_seconds")
        return {"maxRunDuration": f"{seconds / 1000}s"} if seconds else {}


@job_mutant("no-limit-with-retries", caught_by="GB-060")
class DropsTheLimitBesideRetries(JobFile):
    """Loses the time limit of a job that also asks for retries."""

    def time_limit(self) -> Json:
        return {} if self.request["retries"] else super().time_limit()


@job_mutant("default-snapshot-type", caught_by="GB-061")
class IgnoresASnapshotsType(JobFile):
    """Makes every disk from a snapshot of the default type."""

    def new_disk(self, storage: Json) -> Json:
        is_snapshot = storage["kind"] == "snapshot"
        return super().new_disk(without(storage, "type") if is_snapshot else storage)


@job_mutant("too-many-ssds", caught_by="GB-061")
class RoundsSsdsUpTooFar(JobFile):
    """Adds a local SSD when the size fills a whole number of them."""

    def local_ssds(self, size_gb: int) -> int:
        return super().local_ssds(size_gb + 1)


@job_mutant("always-spot", caught_by="GB-062")
class AlwaysAsksForSpot(JobFile):
    """Runs every job on Spot VMs."""

    def machine(self) -> Json:
        return {**super().machine(), "provisioningModel": "SPOT"}


@job_mutant("two-retries-at-most", caught_by="GB-063")
class CapsRetries(JobFile):
    """Passes on no more than two retries."""

    def __init__(self, request: Json) -> None:
        super().__init__({**request, "retries": min(request["retries"], 2)})


@job_mutant("comma-in-bucket-option", caught_by="GB-034")
class JoinsBucketOptions(JobFile):
    """Nextflow before pull request 4332: mounts a bucket with `-o rw,allow_other`."""

    def bucket_options(self, storage: Json) -> list[str]:
        writable = [] if self.is_read_only(storage) else ["-o rw,allow_other"]
        return [*writable, *super().bucket_options(storage)]
