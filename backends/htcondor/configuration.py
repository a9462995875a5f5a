"""The files that HTCondor reads: a private pool's configuration, and a job's description."""

from collections.abc import Mapping, Sequence

from mountproof.driver import DriverError

DOMAIN = "mountproof.invalid"

# Loopback only, on ports that the system picks.
NETWORK = {
    "DAEMON_LIST": "MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD",
    "CONDOR_HOST": "127.0.0.1",
    "COLLECTOR_HOST": "127.0.0.1:0",
    "NETWORK_INTERFACE": "127.0.0.1",
    "NETWORK_HOSTNAME": "localhost",
    "BIND_ALL_INTERFACES": "false",
    "ENABLE_IPV6": "false",
    "USE_SHARED_PORT": "false",
    "ADD_WINDOWS_FIREWALL_EXCEPTION": "false",
    "CONDOR_DEVELOPERS": "NONE",
    "CONDOR_DEVELOPERS_COLLECTOR": "NONE",
    "PUBLISH_OBITUARIES": "false",
}
# Other users of this machine reach its loopback too, so every command needs the pool's token.
SECURITY = {
    "SEC_DEFAULT_AUTHENTICATION": "REQUIRED",
    "SEC_DEFAULT_AUTHENTICATION_METHODS": "IDTOKENS",
    "SEC_CLIENT_AUTHENTICATION_METHODS": "IDTOKENS",
    "TRUST_DOMAIN": DOMAIN,
    "UID_DOMAIN": DOMAIN,
    **{
        f"ALLOW_{level}": "*"
        for level in ("READ", "WRITE", "DAEMON", "NEGOTIATOR", "ADMINISTRATOR")
    },
}
# The defaults suit a pool that lives for months.
PACE = {
    "UPDATE_INTERVAL": "2",
    "NEGOTIATOR_INTERVAL": "1",
    "NEGOTIATOR_CYCLE_DELAY": "1",
    "NEGOTIATOR_MIN_INTERVAL": "1",
    "SCHEDD_INTERVAL": "1",
    "SCHEDD_MIN_INTERVAL": "1",
    "RUNBENCHMARKS": "false",
    "LOCAL_CONFIG_FILE": "",
    "LOCAL_CONFIG_DIR": "",
}


def pool_configuration(paths: Mapping[str, str], execute: Sequence[str], reserved_mib: int) -> str:
    slots = {
        "NUM_CPUS": str(len(execute)),
        "NUM_SLOTS_TYPE_1": str(len(execute)),
        "SLOT_TYPE_1": "cpus=1, disk=auto",
        "SLOT_TYPE_1_PARTITIONABLE": "false",
        "RESERVED_DISK": str(reserved_mib),
        "START": "true",
    }
    directories = {f"SLOT{n}_EXECUTE": path for n, path in enumerate(execute, start=1)}
    literal = {**paths, "EXECUTE": execute[0], **directories}
    return _lines(
        {**NETWORK, **SECURITY, **PACE, **slots}
        | {name: _literal_path(path) for name, path in literal.items()}
    )


def job_description(interpreter: Sequence[str], folder: str, script: str, slot: int) -> str:
    commands = {
        "executable": interpreter[0],
        "transfer_executable": "false",
        "arguments": " ".join([*interpreter[1:], script]),
        "initialdir": _literal_path(folder),
        # Transfer is what makes a job run below EXECUTE, and not where it was submitted.
        "should_transfer_files": "YES",
        "when_to_transfer_output": "ON_EXIT",
        "transfer_input_files": script,
        "requirements": f"SlotID == {slot:d}",
        "request_memory": "1",
        "request_disk": "1",
        # A cancelled script that ignores the request to close would have ten minutes.
        "job_max_vacate_time": "2",
        # Keeps the result in reach of condor_q.
        "leave_in_queue": "true",
    }
    return _lines(commands) + "queue\n"


def _literal_path(path: str) -> str:
    if not path.isprintable():
        raise DriverError(f"HTCondor's files cannot hold the path {path!r}")
    # A dollar starts a macro, and a final backslash would join the next line to this one.
    return path.replace("$", "$(DOLLAR)") + ("." if path.endswith("\\") else "")


def _lines(values: Mapping[str, str]) -> str:
    return "".join(f"{name} = {value}\n" for name, value in values.items())
