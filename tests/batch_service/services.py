"""A driver for services that are broken, or badly set up."""

from mountproof.backends.reference_batch_service.driver import ReferenceDriver
from mountproof.driver import serve
from mountproof.fakes.batch.api.messages import JobState
from mountproof.fakes.batch.jobs.lifecycle import Lifecycle
from mountproof.fakes.batch.jobs.runner import Runner


class AlwaysSucceeds(Lifecycle):
    def final_state(self, record):
        return JobState.SUCCEEDED


class AlwaysFails(Lifecycle):
    def final_state(self, record):
        return JobState.FAILED


class CannotRunScripts(Runner):
    def task_environment(self, record, task, runnable):
        self.journal.record_gap("script", "no shell")
        return {}


class OtherDriver(ReferenceDriver):
    def start(self, options, settings):
        self.replacements = (globals()[options["model"]],) if "model" in options else ()
        self._options = options
        return super().start(options, settings)

    def credentials(self):
        print("the token is", self._fake.token)
        return super().credentials()

    def endpoints(self):
        endpoints = super().endpoints()
        return {key: self._options.get(key, "{}").format(text) for key, text in endpoints.items()}


if __name__ == "__main__":
    serve(OtherDriver())
