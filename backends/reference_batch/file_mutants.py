"""Mutants that mishandle a job's inputs, outputs or logs."""

from posixpath import basename, dirname
from shlex import quote
from urllib import parse

from mountproof.backends.reference_batch.job_file import JobFile, Json
from mountproof.backends.reference_batch.registry import job_mutant, staging_mutant
from mountproof.backends.reference_batch.staging import Staging


@staging_mutant("inputs-by-base-name", caught_by="GB-070")
class StagesByBaseName(Staging):
    """Nextflow issue 470: lets an input overwrite another of the same name."""

    def local(self, file: Json) -> str:
        return f"/var/tmp/files/{basename(file['url'])}"


@staging_mutant("shallow-inputs", caught_by="GB-070")
class CopiesOneLevel(Staging):
    """Leaves out the folders inside an input folder."""

    def copy_in(self, file: Json) -> str:
        return f"{super().copy_in(file)}\nrm -rf {quote(self.local(file))}/*/"


@staging_mutant("nested-outputs", caught_by="GB-071")
class NestsAFolderInItself(Staging):
    """Copies an output folder into its destination, and not onto it."""

    def copy_out(self, file: Json) -> str:
        inner = f"/{basename(file['url'])}" if file["recursive"] else ""
        return self.copy(self.local(file), self.remote(file) + inner)


@staging_mutant("no-hidden-outputs", caught_by="GB-071")
class DropsHiddenFiles(Staging):
    """Leaves out the files of an output folder whose names start with a dot."""

    def copy_out(self, file: Json) -> str:
        removal = f"rm -f {quote(self.local(file))}/.[!.]*\n" if file["recursive"] else ""
        return removal + super().copy_out(file)


@staging_mutant("clears-by-prefix", caught_by="GB-072")
class ClearsByPrefix(Staging):
    """Makes room for an output by deleting every object whose name starts with the output's."""

    def copy_out(self, file: Json) -> str:
        return f"rm -rf {quote(self.remote(file))}*\n{super().copy_out(file)}"


@staging_mutant("empty-for-missing-input", caught_by="GB-073")
class MakesUpAnInput(Staging):
    """Gives the script an empty file for an input that it cannot copy."""

    def copy_in(self, file: Json) -> str:
        return f"{super().copy_in(file)} || touch {quote(self.local(file))}"


@staging_mutant("last-copy-decides", caught_by="GB-074")
class ChecksOnlyTheLastCopy(Staging):
    """Cromwell issue 4140: overlooks a missing output, if a later one is there."""

    def runnables(self, commands: list[str]) -> list[Json]:
        return super().runnables(["set +e", *commands] if commands else [])


@staging_mutant("outputs-decide", caught_by="GB-075")
class LetsTheOutputsDecide(Staging):
    """Ignores the script's exit status, so as to copy its outputs after a failure too."""

    def around(self, runnable: Json) -> list[Json]:
        return super().around({**runnable, "ignoreExitStatus": bool(self.outputs)})


@staging_mutant("encoded-names", caught_by="GB-076")
class EncodesNames(Staging):
    """Cromwell issue 1754: looks for an object under its percent-encoded name."""

    def remote(self, file: Json) -> str:
        return parse.quote(super().remote(file))


@staging_mutant("double-quoted-names", caught_by="GB-077")
class QuotesNamesWeakly(Staging):
    """Puts names between double quotes, where the shell still expands them."""

    def copy(self, source: str, target: str) -> str:
        return f'mkdir -p "{dirname(target)}"\ncp -RT "{source}" "{target}"'


@job_mutant("no-logs-policy", caught_by="GB-080")
class KeepsNoLogs(JobFile):
    """Points its user to Cloud Logging, and does not have the service write there."""

    def logs_policy(self) -> Json:
        return {}


class WrapsTheScript(JobFile):
    wrapper: str
    """Shell commands, in which `run` is the user's script."""

    def runnable(self) -> Json:
        script = quote(self.request["script"])
        return {"script": {"text": f"run() {{ sh -c {script}; }}\n{self.wrapper}"}}


@job_mutant("no-stderr", caught_by="GB-080")
class LosesStandardError(WrapsTheScript):
    """dsub issue 271: keeps nothing of the script's standard error."""

    wrapper = "run 2> /dev/null"


@job_mutant("logs-after-success", caught_by="GB-081")
class KeepsLogsOnlyAfterSuccess(WrapsTheScript):
    """Collects the script's output in a file, and passes that on only if the script succeeds."""

    wrapper = 'log=$(mktemp) && run > "$log" 2>&1 && cat "$log"'
