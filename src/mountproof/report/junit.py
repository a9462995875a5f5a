"""junit.xml, which is red exactly when the gate is."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mountproof.base.text import printable
from mountproof.report.record import Record, Row
from mountproof.report.result import Outcome
from mountproof.report.terminal import describe


def render(record: Record) -> bytes:
    root = Element("testsuites", name="mountproof")
    suite = SubElement(root, "testsuite", name=record.title, timestamp=record.date.isoformat())
    properties = SubElement(suite, "properties")
    remarks = record.remarks
    for profile, verdict in record.verdicts.items():
        SubElement(properties, "property", name=f"profile.{profile}", value=verdict)
        if text := ", ".join(remarks[profile]):
            SubElement(properties, "property", name=f"profile.{profile}.remarks", value=text)
    for row in record.rows:
        _add_case(suite, record, row)
    for tag, problems in (("error", record.problems), ("failure", record.gate.stale_entries)):
        for problem in map(printable, problems):
            case = SubElement(suite, "testcase", classname=record.backend.name, name=problem[:100])
            SubElement(case, tag, message=problem)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in counted.items():
        suite.set(attribute, str(len(list(suite.iter(tag)))))
    suite.set("time", f"{sum(result.seconds for result in record.results.values()):.3f}")
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _add_case(suite: Element, record: Record, row: Row) -> None:
    requirement, result = row.case.requirement, row.result
    case = SubElement(
        suite,
        "testcase",
        classname=f"{record.backend.name}.{requirement.profile}",
        name=f"{requirement.id} {row.case.name}",
        time=f"{result.seconds:.3f}",
    )
    if result.outcome is Outcome.NOT_RUN:
        SubElement(case, "skipped", message=row.why_not_run)
    elif result.outcome is Outcome.NOT_APPLICABLE:
        SubElement(case, "skipped", message=f"not applicable: {result.reason}")
    elif result.outcome is not Outcome.PASSED:
        tag = "failure" if result.outcome is Outcome.FAILED else "error"
        message = result.message
        if not row.gates:
            standing = "advisory" if row.case.advisory else f"known failure ({row.known_failure})"
            tag, message = "skipped", f"{standing}: {message}"
        SubElement(case, tag, message=message).text = printable(describe(record, row))
