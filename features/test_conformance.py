"""Binds every scenario to each backend that the run certifies."""

from mountproof.run.binding import Scenarios

scenarios = Scenarios()
