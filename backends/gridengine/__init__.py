"""Debian's Grid Engine, with a prolog and an epilog of ours."""
