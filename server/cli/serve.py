import errno
import socket
from functools import partial
from http.client import HTTPConnection

import click
from django.conf import settings

from ml.messages import Message, Refusal
from server.accounts.setup import first_account_path
from server.cli.command import Command, Outcome, say, stderr
from server.cli.supervisor import supervise
from server.cli.worker import device_option
from server.jobs.models import Queue
from server.jobs.processes import Child

LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command(cls=Command)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to others.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--demo", is_flag=True, help="Add a study of drawn tongues, with an account per role."
)
@click.option("--no-workers", is_flag=True, help="Leave the jobs to `glossa worker`.")
@device_option
def serve(host: str, port: int, demo: bool, no_workers: bool, device: str) -> Outcome:
    """Run the web server and both workers, until Ctrl-C."""
    ip = _free_address(host, port)
    if demo:
        # Drawing tongues needs libraries that a server without the demo never loads.
        from server.cli.demo import add_demo

        add_demo()
    local = LOOPBACK_OF_WILDCARD.get(ip, ip)
    url = settings.PUBLIC_URL or f"http://{f'[{local}]' if ':' in local else local}:{port}"
    lines = [
        Message("Glossa is running at {url}", url=url),
        Message("Its data is in {folder}", folder=str(settings.DATA_DIR)),
    ]
    if path := first_account_path():
        lines.append(Message("Create the first account at {url}", url=url + path))
    lines.append(Message("Press Ctrl-C to stop."))

    def announce() -> bool:
        if not _is_ready(local, port):
            return False
        for line in lines:
            say(line, stderr)
        return True

    starters = {"web": partial(Child, "server.cli.web", ip, port)}
    for queue in [] if no_workers else Queue.values:
        starters[f"{queue} worker"] = partial(Child, "workers", queue, device)
    supervise(starters, announce)
    return Outcome({"url": url})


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


def _is_ready(ip: str, port: int) -> bool:
    connection = HTTPConnection(ip, port, timeout=2)
    try:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
