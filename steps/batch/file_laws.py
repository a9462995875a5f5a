"""Laws on a job's files: inputs arrive, outputs are delivered, and nothing else is touched."""

from mountproof.base.errors import Nonconformance
from mountproof.steps.batch.history import History


def script_finds_its_inputs(history: History) -> None:
    for submission, job in history.sent:
        for notes in (run.notes or {} for run in job.runs):
            for transfer in submission.order.inputs:
                variable = transfer.file.variable
                # A script that was stopped may not have got as far as its inputs.
                if f"{variable} path" in notes and (paths := transfer.misread(notes)):
                    found = "other text" if notes.get(variable + paths[0]) else "nothing"
                    raise Nonconformance(
                        f"the script in {job.id} reads {transfer.file.url}{paths[0]}",
                        f"it found {found}; ${variable} is {notes[f'{variable} path']!r}",
                    )


def outputs_are_delivered(history: History) -> None:
    for submission in history.submissions:
        if submission.delivered is None:
            continue
        for transfer in submission.order.outputs:
            url, found = submission.delivered[transfer.file.variable]
            for path, text in transfer.files.items():
                if found.get(path) != text:
                    others = ", ".join(url + each for each in sorted(found)) or "nothing"
                    raise Nonconformance(
                        f"{url}{path} holds the script's output once {submission} has succeeded",
                        f"it holds {found[path]!r}" if path in found else f"there is {others}",
                    )


def other_objects_are_untouched(history: History) -> None:
    for url, text in history.objects_before.items():
        if (now := history.objects.get(url)) != text:
            observed = "it is gone" if now is None else f"it holds {now!r}"
            raise Nonconformance(f"{url}, which is no job's output, stays as it was", observed)
