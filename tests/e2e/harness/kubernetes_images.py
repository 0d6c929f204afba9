"""Image archives that are made from local files, as no registry is in reach."""

import hashlib
import io
import json
import platform
import tarfile
from pathlib import Path

from .docker import ARCHIVES

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
SEARCH_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def root_file_system(name):
    """One of those that tests/images/build.sh makes."""
    archive = ARCHIVES / f"{name}.tar"
    assert archive.exists(), f"there is no {archive}; use ./dev sandboxes"
    return archive


def static_busybox():
    with tarfile.open(root_file_system("busybox")) as archive:
        return archive.extractfile("./bin/busybox").read()


def layer(files):
    """A tar of those names, each executable. A file is given as its bytes or as a Path."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            content = content.read_bytes() if isinstance(content, Path) else content
            member = tarfile.TarInfo(name.lstrip("/"))
            member.size, member.mode = len(content), 0o755
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def image_archive(name, layers, **settings):
    """What `docker save` would write. The settings are such as `User` and `Entrypoint`."""
    digests = [hashlib.sha256(one).hexdigest() for one in layers]
    config = {
        "architecture": ARCHITECTURE,
        "os": "linux",
        "config": {"Env": [SEARCH_PATH], **settings},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
    }
    manifest = {
        "Config": "config.json",
        "RepoTags": [name if ":" in name else f"{name}:latest"],
        "Layers": digests,
    }
    documents = {"config.json": config, "manifest.json": [manifest]}
    encoded = {file: json.dumps(document).encode() for file, document in documents.items()}
    return layer(encoded | dict(zip(digests, layers)))
