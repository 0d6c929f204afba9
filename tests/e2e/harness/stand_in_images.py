"""Stand-ins for what deploy/ would download or compile, made from this machine's files.

The Dockerfile itself is the real one, and is built on these:

    debian:12, debian:12-slim  a minimal Debian that already has what the package depends on
    debian:13-slim             the same, with Debian 13's docker and kubectl
    ./dev package              hands over a package of the programs under test
    postgres:15                Debian's PostgreSQL, with the official image's paths, user and logins
"""

import re
import shutil
from pathlib import Path

from .deployed import DEPLOY
from .docker import ARCHIVES
from .system import BIN, POSTGRES_PROGRAMS, run
from .topology import INSTALLED

CLIENTS = INSTALLED / "clients"
CONTROL = """Package: egress-canary
Version: 0
Architecture: all
Maintainer: Egress Canary
Description: the programs under test
"""
APT_GET = """#!/bin/sh
# Installs package files. A package that is only named is in the image already.
set -e
for word; do case $word in *.deb) dpkg --install "$word" ;; esac; done
"""
DEV = """#!/bin/sh
set -e
[ "$1" = package ]
cd "$(dirname "$0")"
mkdir build build/package  # as with CMake, a build from elsewhere is an error
mv egress-canary.deb build/package/
"""
POSTGRES_DOCKERFILE = f"""FROM debian:12-slim
ENV PATH=$PATH:{POSTGRES_PROGRAMS} PGDATA=/var/lib/postgresql/data LANG=C.UTF-8
RUN groupadd --system --gid 999 postgres && useradd --system --gid 999 --uid 999 postgres \\
    && install -d -o postgres -g postgres -m 3777 /var/run/postgresql \\
    && install -d -o postgres -g postgres -m 700 $PGDATA
COPY start /usr/local/bin/
VOLUME /var/lib/postgresql/data
STOPSIGNAL SIGINT
ENTRYPOINT ["start"]
"""
# As in the official image, the first start has a passing server, which listens only on the socket.
POSTGRES_START = """#!/bin/bash
set -eu
[ "$(id -u)" != 0 ] || exec setpriv --reuid=postgres --regid=postgres --init-groups "$0"
if [ ! -s "$PGDATA/PG_VERSION" ]; then
  initdb --username="$POSTGRES_USER" --pwfile=<(echo "$POSTGRES_PASSWORD")
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  pg_ctl --options="-c listen_addresses=''" --wait start
  createdb --username="$POSTGRES_USER" "$POSTGRES_USER"
  pg_ctl --mode=fast --wait stop
fi
exec postgres -c 'listen_addresses=*'
"""


def add_files(root, *paths):
    """Copies this machine's files and folders to the same places, with the libraries they lack."""
    files = [one for path in map(Path, paths) for one in (path, *path.rglob("*")) if one.is_file()]
    # PostgreSQL does without its JIT compiler, which is larger than all the rest.
    files = [one for one in files if not re.search("llvmjit|bitcode|/man/", str(one))]
    programs = [one for one in files if one.stat().st_mode & 0o111 or ".so" in one.suffixes]
    for file in files:
        add_file(root, file)
    add_libraries(root, *programs)


def add_libraries(root, *programs):
    for library in set(re.findall(r"=> (/\S+)", run("ldd", *programs, check=False).stdout)):
        add_file(root, Path(library))


def add_file(root, file):
    copy = root / file.relative_to("/")
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)


def debian_root(world):
    """A minimal Debian, with what the package depends on, and curl."""
    root = world.path / world.unique("root")
    root.mkdir()
    run("tar", "--extract", "--numeric-owner", "--file", ARCHIVES / "slim.tar", "--directory", root)
    postgres = POSTGRES_PROGRAMS.parent
    add_files(root, postgres, f"/usr/share/postgresql/{postgres.name}", "/usr/bin/curl")
    add_libraries(root, BIN / "canary")
    return root


def build_package(world, file):
    """The programs under test, with the units and the maintainer scripts of deploy/."""
    tree = world.path / world.unique("package")
    shutil.copytree(DEPLOY / "debian", tree / "DEBIAN")
    for script in (tree / "DEBIAN").iterdir():
        script.chmod(0o755)
    world.write(tree / "DEBIAN/control", CONTROL)
    shutil.copytree(DEPLOY / "systemd", tree / "usr/lib/systemd/system")
    shutil.copytree(BIN.parent / "lib/egress-canary", tree / "usr/lib/egress-canary")
    for program in (BIN / "canary", BIN / "canary-probe", DEPLOY / "canary-acme"):
        world.write(tree / "usr/bin" / program.name, program.read_bytes(), 0o755)
    run("dpkg-deb", "-Znone", "--root-owner-group", "--build", tree, file)
    shutil.rmtree(tree)


def make_checkout(world):
    """A folder with a copy of deploy/, in which the Dockerfile can be built. It has been used."""
    checkout = world.path / "checkout"
    shutil.copytree(DEPLOY, checkout / "deploy")
    world.write(checkout / "dev", DEV, 0o755)
    world.write(checkout / "build/CMakeCache.txt", "")
    build_package(world, checkout / "egress-canary.deb")
    return checkout


def load_base_images(world, docker):
    """`docker` is a function that runs the client."""
    assert CLIENTS.exists(), f"there is no {CLIENTS}; use ./dev sandboxes"
    root, archive = debian_root(world), world.path / "debian.tar"
    world.write(root / "usr/local/bin/apt-get", APT_GET, 0o755)
    run("tar", "--create", "--numeric-owner", "--file", archive, "--directory", root, ".")
    path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    docker("import", "--change", path, archive, "debian:12-slim")
    shutil.rmtree(root)
    archive.unlink()
    docker("tag", "debian:12-slim", "debian:12")
    with_clients = "FROM debian:12-slim\nCOPY . /usr/bin/\n"
    docker("build", "-t", "debian:13-slim", "-f", "-", CLIENTS / "usr/bin", input=with_clients)


def load_postgres_image(world, docker):
    world.write("postgres-image/start", POSTGRES_START, 0o755)
    dockerfile = world.write("postgres-image/Dockerfile", POSTGRES_DOCKERFILE)
    docker("build", "-t", "postgres:15", dockerfile.parent)
