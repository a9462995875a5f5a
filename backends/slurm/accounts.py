"""Which real accounts play a scenario's users."""

from __future__ import annotations

import os
import pwd
from typing import Callable, Sequence

from mountproof.driver import DriverError

# Slurm refuses buffers to root and jobs to nobody. These two exist on Debian, Red Hat and SUSE,
# so the driver never has to add an account to a host or an image.
STOCK_ACCOUNTS = ("daemon", "bin")


def assign_accounts(
    roles: Sequence[str], names: Sequence[str], *, must_be_ordinary: bool
) -> dict[str, pwd.struct_passwd]:
    """One account for each role. Whoever runs Slurm is its operator, not an ordinary user."""
    if os.geteuid() == 0:
        accounts = [_account(name) for name in names]
        if len({account.pw_uid for account in accounts} - {0}) < max(len(roles), len(accounts)):
            raise DriverError("options.accounts must name two different accounts other than root")
        # Stock accounts have a gid equal to their uid, which would hide a mix-up of the two.
        groups = [account.pw_gid for account in accounts[1:] + accounts[:1]]
        return dict(zip(roles, map(_in_group, accounts, groups)))
    if len(roles) > 1 or must_be_ordinary:
        raise DriverError(
            "This scenario needs accounts other than the one that runs Slurm. Run as root or "
            'with --runtime container, or leave "access" out of profiles in backend.toml.'
        )
    return {roles[0]: _in_group(pwd.getpwuid(os.geteuid()), os.getegid())}


def _in_group(account: pwd.struct_passwd, gid: int) -> pwd.struct_passwd:
    return pwd.struct_passwd((*account[:3], gid, *account[4:]))


def _account(name: str) -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        raise DriverError(f"There is no account {name}. Name two in options.accounts.") from None


def becoming(user: pwd.struct_passwd | None) -> Callable[[], None] | None:
    """Popen's own `user` argument needs Python 3.9."""
    if user is None or user.pw_uid == os.geteuid():
        return None

    def become() -> None:
        os.setgroups([])
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)

    return become
