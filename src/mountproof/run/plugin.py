"""The pytest plugin. It does nothing unless pytest is pointed at the `features` folder."""

from pathlib import Path

import pytest

from mountproof.base.errors import UsageError
from mountproof.base.exit_status import attempt
from mountproof.base.package import folder
from mountproof.config.options import CERTIFY, add_options


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser.getgroup("mountproof").addoption)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if config.option.help or config.option.version or not _targets_features(config):
        return None
    return attempt(lambda: _take_part(config))


def _targets_features(config: pytest.Config) -> bool:
    paths = (Path(config.invocation_params.dir, arg.partition("::")[0]) for arg in config.args)
    return any(path.resolve().is_relative_to(folder("features")) for path in paths)


def _take_part(config: pytest.Config) -> None:
    """Under xdist the controller and the workers are processes apart; else one is both."""
    from mountproof.run.binding import Binder
    from mountproof.run.plan import Plan, Setting
    from mountproof.run.worker import Worker

    if config.pluginmanager.has_plugin(CERTIFY) and config.args[1:]:
        raise UsageError(f"unexpected argument {config.args[1]}; did you mean --backend before it?")
    plan = Plan.of(config)
    if hasattr(config, "workerinput"):
        setting = Setting.model_validate_json(config.workerinput["mountproof"])
        config.pluginmanager.register(Binder(plan, setting.seed))
        config.pluginmanager.register(Worker(plan, setting, config))
        return
    config.pluginmanager.register(Binder(plan, plan.seed))
    if not config.option.collectonly:
        from mountproof.run.controller import Controller

        controller = Controller(plan, config)
        config.pluginmanager.register(controller)
        config.pluginmanager.register(Worker(plan, controller.prepare(), config))
