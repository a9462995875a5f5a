"""A scheduler that tries each call twice, makes needless ones, and spells them its own way.

It asks for paths first, as OpenPBS does, adds a variable of its own,
shows DataWarp only the directives, and gives it tokens that are not its users' job ids.
"""

import contextlib
from pathlib import Path

from mountproof.backends.reference_datawarp import driver
from mountproof.backends.reference_datawarp.datawarp import CallFailed, DataWarp
from mountproof.backends.reference_datawarp.lifecycle import Lifecycle
from mountproof.driver import serve


class Retrying(DataWarp):
    def call(self, job, function, *arguments):
        words = [str(word) for word in arguments if word != "--hurry"]
        pairs = [
            (flag, directives_of(value) if flag == "--job" else value)
            for flag, value in zip(words[::2], words[1::2], strict=True)
        ]
        spelt = [word for pair in reversed(pairs) for word in pair]
        spelt = ["--hurry"] * ("--hurry" in arguments) + spelt
        with contextlib.suppress(CallFailed):
            return super().call(job, function, *spelt)
        return super().call(job, function, *spelt)


def directives_of(script):
    path = Path(f"{script}.dw")
    if not path.exists():
        lines = Path(script).read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if line.startswith("#DW")))
    return path


class Thorough(Lifecycle):
    def setup(self, job):
        self.try_teardown(job)
        if self.needs_paths(job):
            self.read_paths(job)
        super().setup(job)
        self.call(job, "post_run")
        self.datawarp.listing("show_instances")

    def launch(self, job):
        job.variables["DW_SCHEDULER"] = "thorough"
        return super().launch(job)


class Renaming(driver.Controller):
    def submit(self, script, user="alice", after=None, **shape):
        answer = super().submit(script, user, after and after.removeprefix("job-"), **shape)
        return {"job": f"job-{answer['job']}"} if "job" in answer else answer

    def status(self, job):
        return super().status(job.removeprefix("job-"))

    def parts(self, job):
        return {"jobs": [f"job-{it}" for it in super().parts(job.removeprefix("job-"))["jobs"]]}

    def mail(self, job):
        return super().mail(job.removeprefix("job-"))

    def release(self, job):
        return super().release(job.removeprefix("job-"))

    def cancel(self, job):
        return super().cancel(job.removeprefix("job-"))

    def hurry(self, job):
        return super().hurry(job.removeprefix("job-"))

    def requeue(self, job):
        return super().requeue(job.removeprefix("job-"))


driver.DataWarp, driver.Lifecycle = Retrying, Thorough
serve(Renaming())
