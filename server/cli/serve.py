"""`glossa serve`. It starts Django only after the web server, so that the two load side by side."""

import errno
import ipaddress
import os
import socket
import ssl
from collections.abc import Iterator
from functools import partial
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

import click
import psutil

from ml.messages import Message, Refusal
from server.cli.command import Command, Outcome, say, stderr
from server.cli.main import start_or_explain
from server.cli.supervisor import Supervisor, device_option
from server.config.bootstrap import prepare_data
from server.jobs.processes import Child

# With their threads, so many take 72 of the 100 connections that PostgreSQL allows by default.
MOST_PROCESSES = 8
# glibc would give a mask's memory back after each request, and fetching it again page by page
# takes as long as fusing the masks. Other C libraries ignore these.
KEEPING_MEMORY = {
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_MMAP_THRESHOLD_": str(8 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}
LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
USUAL_PORTS = {"http": 80, "https": 443}
PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path, resolve_path=True)


class Unprepared(Command):
    def prepare(self) -> None:
        """`serve` chooses the moment itself."""


@click.command(cls=Unprepared)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to others.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--demo", is_flag=True, help="Add a study of drawn tongues, with an account per role."
)
@click.option(
    "--processes",
    type=click.IntRange(1, MOST_PROCESSES),
    help="Web processes. On Linux one per core by default: up to 2 on SQLite, 4 on PostgreSQL.",
)
@click.option("--no-workers", is_flag=True, help="Leave the jobs to `glossa worker`.")
@click.option("--tls", is_flag=True, help="Encrypt, with a certificate that Glossa makes itself.")
@click.option(
    "--certificate",
    type=(PEM_FILE, PEM_FILE),
    metavar="CHAIN KEY",
    help="Encrypt, with your own certificate for GLOSSA_URL.",
)
@device_option
def serve(
    host: str,
    port: int,
    demo: bool,
    processes: int | None,
    no_workers: bool,
    tls: bool,
    certificate: tuple[Path, Path] | None,
    device: str,
) -> Outcome:
    """Run the web server and both workers, until Ctrl-C."""
    ip = _free_address(host, port)
    local = LOOPBACK_OF_WILDCARD.get(ip, ip)
    notes: list[Message] = []
    if tls and not certificate:
        certificate, notes = _own_certificate(ip, port)
    with Supervisor() as supervisor:
        arguments = ip, port, processes or 0, *(certificate or ())
        supervisor.add("web", Child("server.cli.web", *arguments, defaults=KEEPING_MEMORY))
        url = _prepare() or _url("http", local, port)
        if certificate:
            _check_certificate(url, *certificate)
        elif not (url.startswith("https:") or ipaddress.ip_address(ip).is_loopback):
            notes = [
                Message("Warning: passwords and photos cross the network unencrypted. Add --tls.")
            ]
        if demo:
            from server.cli.demo import add_demo

            add_demo()
        lines = list(_greeting(url, notes))

        def begin() -> None:
            from server.jobs.models import Queue

            # The workers come second, since nobody waits for them and they would take the cores.
            for queue in [] if no_workers else Queue.values:
                supervisor.add_worker(queue, device)
            for line in lines:
                say(line, stderr)

        supervisor.run(partial(_is_ready, local, port, encrypted=bool(certificate)), then=begin)
    return Outcome({"url": url})


def _prepare() -> str:
    """Start Django, on a database that is up to date. Gives the public address, if one is set."""
    from django.conf import settings

    start_or_explain()
    prepare_data()
    return str(settings.PUBLIC_URL)


def _greeting(url: str, notes: list[Message]) -> Iterator[Message]:
    from django.conf import settings

    from server.accounts.setup import first_account_path

    yield Message("Glossa is running at {url}", url=url)
    yield Message("Its data is in {folder}", folder=str(settings.DATA_DIR))
    yield from notes
    if path := first_account_path():
        yield Message("Create the first account at {url}", url=url + path)
    yield Message("Press Ctrl-C to stop.")


def _free_address(host: str, port: int) -> str:
    """The host's IP address, once it is known that nothing listens on its port.

    The web server cannot be left to find out: it would share the port with a second Glossa.
    """
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(address, family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refusal(
                "Port {port} is in use, perhaps by another Glossa. "
                "Stop that program, or choose another port with --port.",
                port=port,
            ) from error
        raise Refusal(
            "Glossa cannot listen on {host}, port {port}: {cause}. Check --host and --port.",
            host=host,
            port=port,
            cause=str(error.strerror),
        ) from error
    return str(address[0])


def _url(scheme: str, ip: str, port: int) -> str:
    host = f"[{ip}]" if ":" in ip else ip
    # A browser leaves the usual port out of the origin, which the CSRF check compares.
    return f"{scheme}://{host}" + ("" if port == USUAL_PORTS[scheme] else f":{port}")


def _network_address(ip: str) -> str:
    """The address at which others reach this machine."""
    if ip not in LOOPBACK_OF_WILDCARD:
        return ip
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    own = [
        ipaddress.ip_address(address.address)
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if name in working and address.family == socket.AF_INET
    ]
    found = [str(one) for one in own if not (one.is_loopback or one.is_link_local)]
    if len(found) != 1:
        raise Refusal(
            "Give this machine's address on the tablets' network as --host. It has: {addresses}.",
            addresses=", ".join(found) or "-",
        )
    return found[0]


def _own_certificate(ip: str, port: int) -> tuple[tuple[Path, Path], list[Message]]:
    from server.config.certificates import issue

    if not os.environ.get("GLOSSA_URL"):
        # The web server takes its secure settings from this.
        os.environ["GLOSSA_URL"] = _url("https", _network_address(ip), port)
    url = _prepare()
    issued = issue(_secure_host(url))
    note = Message(
        "Install {url} once on each tablet and computer. Check that its SHA-256 is {fingerprint}",
        url=f"{url}/glossa.crt",
        fingerprint=issued.fingerprint,
    )
    return (issued.certificate, issued.key), [note]


def _check_certificate(url: str, chain: Path, key: Path) -> None:
    _secure_host(url)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(chain, key, password="")
    except ssl.SSLError as error:
        raise Refusal(
            "{chain} and {key} are not a certificate and its key. Give both as PEM files, the key "
            "without a password.",
            chain=str(chain),
            key=str(key),
        ) from error


def _secure_host(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname:
        raise Refusal("Set GLOSSA_URL to the server's address, beginning with https://.")
    return parts.hostname


def _is_ready(ip: str, port: int, *, encrypted: bool) -> bool:
    client = HTTPConnection(ip, port, timeout=2)
    if encrypted:
        # This asks its own child, under an address that the certificate does not name.
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
        client = HTTPSConnection(ip, port, timeout=2, context=trusting)
    try:
        client.request("GET", "/healthz", headers={"Host": "localhost"})
        return client.getresponse().status == 200
    except OSError:
        return False
    finally:
        client.close()
