"""A throw-away PostgreSQL cluster on loopback, for the tests."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def find_programs() -> "Path | None":
    """The folder of the server's programs, which Debian keeps off PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((program.parent for program in installed), default=None)


@contextmanager
def cluster(programs: Path) -> Iterator[str]:
    """Start a cluster, yield its URL, and remove it afterward."""
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    password = secrets.token_hex(16)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="glossa-postgres-") as folder:

        def run(program: str, *arguments: str) -> None:
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, stdout=subprocess.DEVNULL, check=True)

        Path(folder, "password").write_text(password, encoding="ascii")
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        access = ["--username=glossa", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *access, "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--log=log", "-o", options)
        try:
            yield f"postgres://glossa:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
