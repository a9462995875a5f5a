"""Preloaded, so that no scenario's fake has to probe the machine for itself."""

from mountproof.fakes.batch import needs, sandbox

if not needs.missing() and sandbox.isolation() == "chroot":
    sandbox.toolbox_sources()
