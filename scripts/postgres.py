"""A throw-away PostgreSQL cluster on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# PostgreSQL refuses to run as root.
USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


def find_programs() -> "Path | None":
    """The folder of the server's programs, which Debian keeps off PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((program.parent for program in installed), default=None)


def initialize(programs: Path, data: Path, password: str) -> None:
    """Make a cluster in an empty folder, with the user "glossa"."""
    if USER:
        shutil.chown(data, USER)
    with tempfile.TemporaryDirectory() as folder:
        (secret := Path(folder, "password")).write_text(password, encoding="ascii")
        if USER:
            shutil.chown(folder, USER)
            shutil.chown(secret, USER)
        access = ["--username=glossa", f"--pwfile={secret}", "--auth=scram-sha-256"]
        _run(programs / "initdb", data, *access, "--encoding=UTF8", "--no-locale", "--no-sync")


@contextmanager
def cluster(programs: Path, *, durable: bool = False) -> Iterator[str]:
    """Start a cluster, yield its URL, and remove it afterward. A durable one waits for the disk."""
    password = secrets.token_hex(16)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="glossa-postgres-") as folder:
        initialize(programs, data := Path(folder), password)
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync={durable}"
        _run(programs / "pg_ctl", data, "start", "--log=log", "-o", options)
        try:
            yield f"postgres://glossa:{password}@127.0.0.1:{port}/postgres"
        finally:
            _run(programs / "pg_ctl", data, "stop", "--mode=immediate")


def _run(program: Path, data: Path, *arguments: str) -> None:
    command = [str(program), f"--pgdata={data}", *arguments]
    subprocess.run(command, cwd=data, user=USER, stdout=subprocess.DEVNULL, check=True)
