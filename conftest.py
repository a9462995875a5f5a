pytest_plugins = ["mountproof.run.plugin"]
