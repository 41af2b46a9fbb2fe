"""A throwaway PostgreSQL cluster, which listens only on a socket in its own folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "hunter2-secret"


def _programs():
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres(needs):
    """Call it for the URL of a place for a new gallery."""
    needs(programs := _programs(), "needs PostgreSQL's initdb and pg_ctl (apt-get install postgresql)")
    import psycopg

    numbers = itertools.count()
    owner = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    # Not under pytest's folder: that is closed to other users, and too deep for a socket's name.
    with tempfile.TemporaryDirectory(prefix="biover-pg-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        def database():
            # A schema is made in a hundredth of the time of a database.
            url = f"postgresql://biover:{PASSWORD}@/postgres?host={folder}&port=5432"
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"CREATE SCHEMA gallery{(number := next(numbers))}")
            return f"{url}&options=-csearch_path%3Dgallery{number}"

        run(
            "initdb",
            "-U",
            "biover",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--no-sync",
            "--no-locale",
            "-EUTF8",
        )
        run("pg_ctl", "start", "-l", "log", "-o", f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off")
        try:
            yield database
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Where a gallery can be made, once for each kind of database."""
    if request.param == "sqlite":
        return str(tmp_path / "store" / "gallery.db")
    return request.getfixturevalue("postgres")()
