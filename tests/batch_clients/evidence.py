def results_of(run, requirement, backend="*"):
    """The text of the recorded results of a requirement's scenarios."""
    results = run.reports.glob(f"{backend}/evidence/{requirement}/*/result.json")
    return "".join(path.read_text() for path in results)
