"""The configuration files of a private cluster, in the words that its Slurm release knows."""

from __future__ import annotations

import os
import pwd
from pathlib import Path
from typing import Any, Mapping, NamedTuple

from mountproof.backends.slurm.installation import Installation
from mountproof.backends.slurm.network import Network
from mountproof.driver import scaled

NODES = ("node", "node2")
CONTROLLERS = ("127.0.0.1", "127.0.0.2")
"""With a standby: the host name of each controller, which is also its address."""
# With the defaults, a job that stages data waits up to 30 s for each scheduler pass.
EAGER_SCHEDULER = "bf_interval=1,sched_interval=1,batch_sched_delay=0,sched_min_interval=0"
# Validation runs while sbatch waits, so it must end before sbatch gives up.
VALIDATE_SECONDS = 30
MESSAGE_SECONDS = 60
# A requeued job waits until its launch credential has expired: 120 s by default.
REQUEUE_SECONDS = 10
# Slurm's default. A job whose launch takes longer is taken for lost.
LAUNCH_SECONDS = 10


class Layout(NamedTuple):
    node_count: int = 1
    has_standby: bool = False

    @property
    def nodes(self) -> tuple[str, ...]:
        return NODES[: self.node_count]


SMALLEST = Layout()


def slurm_conf(
    slurm: Installation, name: str, home: Path, network: Network, layout: Layout = SMALLEST
) -> str:
    user = pwd.getpwuid(os.geteuid()).pw_name
    settings = {
        "ClusterName": name,
        "SlurmUser": user,
        "SlurmdUser": user,
        "AuthType": "auth/munge",
        "AuthInfo": f"socket={home}/munge.socket,cred_expire={_seconds(REQUEUE_SECONDS)}",
        "PluginDir": slurm.plugin.parent,
        "BurstBufferType": slurm.plugin.stem.replace("burst_buffer_", "burst_buffer/"),
        "DebugFlags": "BurstBuffer",
        "ProctrackType": "proctrack/pgid",
        "MailProg": home / "mail",
        "ReturnToService": 2,
        "MinJobAge": 3600,
        "MessageTimeout": _seconds(MESSAGE_SECONDS),
        "BatchStartTimeout": _seconds(LAUNCH_SECONDS),
        **_files(home, ".%n" if layout.node_count > 1 else ""),
        **_addresses(slurm, network, layout),
        **_scheduling(slurm),
    }
    lines = [f"SlurmctldHost={host}({host})" for host in CONTROLLERS if layout.has_standby]
    for node, port in zip(layout.nodes, ("", f" Port={network.second_node_port}")):
        lines += [
            f"NodeName={node} NodeHostname=localhost NodeAddr={network.address} CPUs=16{port}"
        ]
    lines += [f"PartitionName=main Nodes={','.join(layout.nodes)} Default=YES MaxTime=60 State=UP"]
    return _lines(settings) + "".join(f"{line}\n" for line in lines)


def cgroup_conf(slurm: Installation) -> str:
    """No plugin here uses cgroups, but left to detect version 2, slurmd demands systemd."""
    if slurm.release < (21, 8):
        return ""
    return _lines({"CgroupPlugin": "disabled" if slurm.release >= (24, 5) else "cgroup/v1"})


def burst_buffer_conf(
    slurm: Installation,
    settings: Mapping[str, Any],
    accounts: Mapping[str, pwd.struct_passwd],
    directive: str = "DW",
) -> str:
    flags = {
        "EnablePersistent": settings["persistent"] == "everyone" and not slurm.is_lua,
        "PrivateData": settings["private_data"],
        "TeardownFailure": settings["teardown_after_failure"],
    }
    timeouts = settings["timeouts"]
    return _lines(
        {
            **(_lua(slurm, directive) if slurm.is_lua else _datawarp(slurm, settings)),
            "Flags": ",".join(flag for flag, wanted in flags.items() if wanted),
            "AllowUsers": ",".join(accounts[r].pw_name for r in settings.get("allow_users") or ()),
            "DenyUsers": ",".join(accounts[r].pw_name for r in settings["deny_users"]),
            "StageInTimeout": timeouts.get("stage_in"),
            "StageOutTimeout": timeouts.get("stage_out"),
            "OtherTimeout": timeouts.get("other"),
        }
    )


def _datawarp(slurm: Installation, settings: Mapping[str, Any]) -> dict[str, object]:
    return {
        "GetSysState": os.environ["DW_WLM_CLI"],
        "GetSysStatus": os.environ["DWSTAT"] if slurm.release >= (18, 8) else None,
        "DefaultPool": settings["default_pool"],
        "ValidateTimeout": _validate_timeout(slurm, settings["timeouts"].get("validate")),
    }


def _lua(slurm: Installation, directive: str) -> dict[str, object]:
    return {"Directive": directive, "PollInterval": 1 if slurm.release >= (24, 5) else None}


def _validate_timeout(slurm: Installation, asked: int | None) -> int | None:
    # The key arrived in 15.08.2, and an unknown key is fatal.
    return asked or (_seconds(VALIDATE_SECONDS) if slurm.release >= (15, 8, 2) else None)


def _seconds(unscaled: int) -> int:
    return round(scaled(unscaled))


def _files(home: Path, of_node: str) -> dict[str, object]:
    return {
        "StateSaveLocation": home / "state",
        "SlurmdSpoolDir": home / f"spool{of_node}",
        "SlurmctldPidFile": home / "slurmctld.pid",
        "SlurmdPidFile": home / f"slurmd{of_node}.pid",
        # Without a log file the daemons write to the host's syslog. Their stderr is the log.
        "SlurmctldLogFile": os.devnull,
        "SlurmdLogFile": home / "node.log",  # slurmstepd has no stderr
    }


def _addresses(slurm: Installation, network: Network, layout: Layout) -> dict[str, object]:
    settings: dict[str, object] = {
        "SlurmctldPort": network.controller_port,
        "SlurmdPort": network.node_port,
    }
    parameters = [] if network.is_private else ["NoCtldInAddrAny", "NoInAddrAny"]
    # Slurm reads "localhost" as this host's name.
    if slurm.release < (18, 8):
        settings.update(ControlMachine="localhost", ControlAddr=network.address)
        return {**settings, "TopologyParam": ",".join(parameters)}
    if slurm.release >= (20, 11):
        # Otherwise getaddrinfo finds no address family on a host that has only 127.0.0.1.
        parameters.append("EnableIPv6")
    if layout.has_standby:
        parameters.append("NoCtldInAddrAny")  # The two share a port.
    else:
        settings["SlurmctldHost"] = f"localhost({network.address})"
    return {**settings, "CommunicationParameters": ",".join(parameters)}


def _scheduling(slurm: Installation) -> dict[str, object]:
    settings: dict[str, object] = {
        "SelectType": "select/cons_tres" if slurm.release >= (19, 5) else "select/cons_res",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": EAGER_SCHEDULER,
    }
    # The node claims more CPUs than the host may have.
    if slurm.release < (20, 2):
        return {**settings, "FastSchedule": 2}
    return {**settings, "SlurmdParameters": "config_overrides"}


def _lines(settings: Mapping[str, object]) -> str:
    """Quotes keep a path's spaces, and an unescaped # starts a comment even inside them."""
    text = "".join(f'{key}="{value}"\n' for key, value in settings.items() if value)
    return text.replace("#", "\\#")
