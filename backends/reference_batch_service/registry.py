"""The one registry that all modules of mutants fill."""

from mountproof.backends.mutation import Mutants

mutant = Mutants()
