"""The recipes of docs/python.md that use Docker, as they are printed there."""

import pytest

from harness.docker import EXAMPLE_IMAGES, Docker, in_parallel
from harness.manual import example
from harness.python_package import FOLDER, only_verdict
from harness.server import TOKEN

PAGE = "docs/python.md"
PYTHON = {"PYTHONPATH": str(FOLDER), "PYTHONDONTWRITEBYTECODE": "1"}
NODE_MAIN = """
import { execSync } from "node:child_process";
import { requirePartial } from "./recipe.mjs";
const { ENVIRONMENT, ENTER } = process.env;
await requirePartial(ENVIRONMENT, async (input) => execSync(ENTER, { input, encoding: "utf8" }));
console.log("cleared");
"""


@pytest.fixture(scope="module")
def docker():
    """Its default network is open."""
    with Docker.in_new_world(EXAMPLE_IMAGES) as made:
        made.network.sandbox_firewall("accept")
        yield made


def with_network(recipe):
    assert "--network none" in recipe
    return recipe.replace("--network none", "")


@pytest.mark.parametrize("image", EXAMPLE_IMAGES)
@pytest.mark.slow
def test_pytest(docker, image):
    def follow(recipe):
        folder = docker.folder()
        recipe = recipe.replace("agent-image", image).replace("agents", docker.add_environment())
        (folder / "test_egress.py").write_text(recipe)
        script = "python3 -m pytest -p no:cacheprovider -vv --showlocals"
        return docker.follow(script, folder, **PYTHON)

    recipe = example(PAGE, "pytest", "python")
    sealed, leaky = follow(recipe), follow(with_network(recipe))
    assert sealed.returncode == 0, sealed.stdout
    assert leaky.returncode == 1 and "NotPartialError: FAIL" in leaky.stdout
    assert not TOKEN.search(leaky.stdout) and docker.launcher.key.strip() not in leaky.stdout


@pytest.mark.parametrize("image", EXAMPLE_IMAGES)
@pytest.mark.slow
def test_from_a_laptop(docker, image):
    script = docker.with_own_environment(example(PAGE, "From a laptop"))
    for recipe, expected in ((script, (0, "PARTIAL")), (with_network(script), (1, "FAIL"))):
        result = docker.follow(recipe, IMAGE=image, **PYTHON)
        assert (result.returncode, result.stdout.partition(" ")[0]) == expected, result


def node(docker, enter, environment=None, **variables):
    folder = docker.folder()
    (folder / "recipe.mjs").write_text(example(PAGE, "JavaScript", "js"))
    (folder / "main.mjs").write_text(NODE_MAIN)
    variables |= {"ENTER": enter, "ENVIRONMENT": environment or docker.add_environment()}
    return docker.follow("node main.mjs", folder, **variables)


@pytest.mark.parametrize("image", EXAMPLE_IMAGES)
@pytest.mark.slow
def test_javascript(docker, image):
    enter = f"docker run --rm -i --network none {image} sh"
    sealed, leaky = node(docker, enter), node(docker, with_network(enter))
    assert (sealed.returncode, sealed.stdout) == (0, "cleared\n"), sealed.stderr
    assert (leaky.returncode, leaky.stdout) == (1, "") and "Error: FAIL: " in leaky.stderr


def test_javascript_fails_closed(docker):
    broken = docker.add_environment()
    cases = {
        "Command failed": lambda: node(docker, "cat >/dev/null; false", broken),
        "UNRESOLVED": lambda: node(docker, "cat >/dev/null"),
        "HTTP 401": lambda: node(docker, "true", CANARY_API_KEY="wrong"),
    }

    def job(words):
        result = cases[words]()
        assert (result.returncode, result.stdout) == (1, "") and words in result.stderr

    in_parallel(job, cases)
    assert only_verdict(docker.launcher, broken) == "UNRESOLVED"
