"""The manual's own examples, so that tests run what readers copy."""

import re

from .system import BIN, ROOT, run


def example(page, heading, language="sh", position=0):
    text = (ROOT / page).read_text().split(f"# {heading}\n", 1)[1]
    return re.findall(f"^```{language}\n(.*?)^```", text, re.M | re.S)[position]


def run_example(server, script, folder, **environment):
    path = f"{folder}:{BIN}:{server.environment['PATH']}"
    environment = server.client_environment(PATH=path, **environment)
    return run("sh", "-c", script, cwd=folder, env=environment, check=False)
