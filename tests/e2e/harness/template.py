"""PostgreSQL clusters that are made once in a session, and copied for each test.

A copy takes a twentieth of the CPU time that initdb and the migrations take.
"""

import fcntl
import shutil

from . import session
from .system import POSTGRES_PROGRAMS, PSQL, ROOT, has_other_users, run

# The options with which the server makes its private cluster.
INITDB = "--username=canary", "--encoding=UTF8", "--no-locale", "--data-checksums", "--no-sync"
MIGRATIONS_TABLE = """CREATE TABLE migrations (
    version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());"""


def run_as_postgres(*command, **options):
    """PostgreSQL refuses root. Where root is the only user, a nested namespace renumbers it."""
    if has_other_users():
        prefix = "setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"
    else:
        prefix = "unshare", "--map-user=65534", "--map-group=65534"
    return run(*prefix, *command, cwd="/", **options)


def make_directory(path):
    path.mkdir(0o700, parents=True)
    if has_other_users():
        shutil.chown(path, "postgres", "postgres")


def migrate(data):
    """Gives the cluster the schema and nothing else, so each server still makes its own secrets."""
    script = MIGRATIONS_TABLE + "".join(
        f"{file.read_text()}\nINSERT INTO migrations (version) VALUES ({version});"
        for version, file in enumerate(sorted((ROOT / "sql").glob("*.sql")), 1)
    )
    control = POSTGRES_PROGRAMS / "pg_ctl", "-D", data
    run_as_postgres(*control, "start", "-l", data / "log", "-o", f"-k {data} -h '' -F")
    try:
        psql = PSQL, "-Xq1", "-v", "ON_ERROR_STOP=1", "-h", data, "-U", "canary", "-f", "-"
        run(*psql, "postgres", input=script)
    finally:
        run_as_postgres(*control, "stop")
    (data / "log").unlink()


def create(data, migrated):
    make_directory(data)
    run_as_postgres(POSTGRES_PROGRAMS / "initdb", "-D", data, *INITDB)
    if migrated:
        migrate(data)


def create_cluster(data, migrated):
    """Makes a stopped cluster in the new directory `data`."""
    if session.cache is None:
        return create(data, migrated)
    template = session.cache / ("migrated" if migrated else "empty")
    with open(template.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            draft = template.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            create(draft, migrated)
            # Tests kill PostgreSQL but never the machine, so what the kernel holds is safe.
            with open(draft / "postgresql.conf", "a") as settings:
                settings.write("fsync = off\n")
            draft.rename(template)
    run("cp", "--archive", template, data)
