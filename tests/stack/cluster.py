"""The services of docker-compose.yml as plain processes, with its commands, settings and checks.

Three things are translated. A container's addresses become a loopback address of its own, and a
volume becomes a folder. The store's ports are renumbered, since SeaweedFS names files in /tmp
after them. What the PostgreSQL image's entry script does is done here.
"""

import os
import re
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import suppress
from graphlib import TopologicalSorter
from pathlib import Path

import httpx
import psutil

from scripts import postgres
from tests.journeys.conftest import Glossa
from tests.processes import eventually, has_ended
from tests.seaweed import find_tool
from tests.stack import compose

PROGRAMS = ("docker-compose", "caddy", "weed", "redis-server", "redis-cli", "curl", "wget")
PROXY_PORT = 8443
FIRST_STORE_PORT = 20000
GRPC_OFFSET = 10000


def missing_programs():
    found = {name: find_tool(name) for name in PROGRAMS} | {"initdb": postgres.find_programs()}
    return [name for name, path in found.items() if not path]


def kill_family(process):
    """As when a container is killed: no process of it has time to notice another's end."""
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.send_signal(number)
        eventually(lambda: all(map(has_ended, family)))


class Service:
    def __init__(self, cluster, name, spec):
        self.name, self.spec, self._cluster = name, spec, cluster
        self.address = cluster.addresses[name]
        self.log = cluster.folder / f"{name}.log"
        self.process = None
        self._mounts = {}
        self._mounts = {each["target"]: self._mount(each) for each in spec.get("volumes", [])}
        given = {name: value for name, value in spec["environment"].items() if value is not None}
        translated = {name: self._translate(value) for name, value in given.items()}
        self.environment = cluster.host_environment | translated

    def _mount(self, volume):
        source = Path(volume["source"])
        place = self._cluster.disk / source.name
        if source.is_absolute() and source.is_file():
            place.write_text(self._translate(source.read_text(encoding="utf-8")), encoding="utf-8")
        else:
            place.mkdir(exist_ok=True)
        return str(place)

    def _translate(self, text):
        def replace(pattern, table, text):
            keys = "|".join(map(re.escape, table))
            return re.sub(pattern % keys, lambda found: table[found[0]], text) if table else text

        text = replace(r"\b(?:%s)\b", dict.fromkeys(["0.0.0.0", "127.0.0.1"], self.address), text)
        text = replace(r"\b(?:%s)(?=:\d+\b(?!@))", self._cluster.addresses, text)
        text = replace(r"(?<=[=:])(?:%s)(?=/|$)", self._cluster.store_ports, text)
        return replace(r"(?<![^=])(?:%s)(?=/|$)", self._mounts, text)

    def _options(self):
        user = postgres.USER if self.spec["user"] == "postgres" else None
        return {"env": self.environment, "cwd": self._cluster.folder, "user": user}

    def start(self):
        command = list(map(self._translate, self.spec["command"]))
        if command[0] == "postgres":
            self._make_the_database()
            command.append("--unix_socket_directories=")
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            # As in a container, a training's low priority then counts within its service alone.
            self.process = psutil.Popen(
                command, start_new_session=True, **streams, **self._options()
            )

    def _make_the_database(self):
        data, password = Path(self.environment["PGDATA"]), self.environment["POSTGRES_PASSWORD"]
        if not any(data.iterdir()):
            postgres.initialize(postgres.find_programs(), data, password)
            create = f"CREATE DATABASE {self.environment['POSTGRES_USER']}".encode()
            alone = ["postgres", "--single", "-F", "postgres"]
            subprocess.run(alone, input=create, capture_output=True, check=True, **self._options())

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    @property
    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace") if self.process else ""

    def is_healthy(self):
        _, *command = map(self._translate, self.spec["healthcheck"]["test"])
        return subprocess.run(command, capture_output=True, **self._options()).returncode == 0

    def wait_until(self, condition):
        if condition == "service_completed_successfully":
            assert self.process.wait() == 0, self.output
        else:
            eventually(lambda: not self.is_running or self.is_healthy())
            assert self.is_running, self.output

    def stop(self):
        # The PostgreSQL image names SIGINT as its signal to stop.
        if self.is_running:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()

    def kill(self):
        if self.is_running:
            kill_family(self.process)
            self.process.wait()


class Cluster(Glossa):
    """Stands where a `Glossa` does. Its commands run as `docker compose exec web-1 glossa` would.

    `folder` must be open to PostgreSQL's user. Volumes lie in `disk`, and logs beside it.
    """

    def __init__(self, folder, **settings):
        self.folder, self.disk, self.process = folder, folder / "disk", None
        self.disk.mkdir(exist_ok=True)
        self._claim, number = _claim_a_network()
        host = f"127.77.{number}.1"
        self.url = f"https://{host}:{PROXY_PORT}"
        compose.configure(folder, host, "--port", str(PROXY_PORT)).check_returncode()
        specs = compose.services(folder, **settings)

        names = sorted(specs, key=lambda name: name != "proxy")
        self.addresses = {name: f"127.77.{number}.{n}" for n, name in enumerate(names, 1)}
        ports = re.findall(r"\.port=(\d{4,})", " ".join(specs["store"]["command"]))
        first = FIRST_STORE_PORT + 10 * number
        self.store_ports = {port: str(first + n) for n, port in enumerate(ports)}
        # Glossa's own settings reach a process through the compose file, or not at all.
        self.host_environment = _host_environment(os.environ | settings)
        self.services = {name: Service(self, name, spec) for name, spec in specs.items()}
        self.environment = self.services["web-1"].environment

    def serve(self):
        needs = {name: each.spec.get("depends_on", {}) for name, each in self.services.items()}
        met = set()
        for name in TopologicalSorter(needs).static_order():
            for need in needs[name].keys() - met:
                self.services[need].wait_until(needs[name][need]["condition"])
                met.add(need)
            self.services[name].start()
        self.services["proxy"].wait_until("service_healthy")
        eventually(self._all_works)
        return self

    def _all_works(self):
        with suppress(httpx.TransportError), self.client() as client:
            return client.get("/healthz").json()["down"] == []

    def client(self, **options):
        """Trusts the proxy's own authority and no other, as a tablet that installed it."""
        (authority,) = eventually(lambda: list(self.disk.glob("proxy/**/root.crt")))
        trusting = ssl.create_default_context(cafile=authority)
        return httpx.Client(base_url=self.url, verify=trusting, trust_env=False, **options)

    def restart_ended(self):
        """What `restart: unless-stopped` does."""
        for service in self.services.values():
            if service.spec["restart"] != "no" and not service.is_running:
                service.start()

    def stop(self):
        database = self.services["postgres"]
        for service in self.services.values():
            if service is not database:
                service.kill()
        # Killed, it would leave its shared memory behind.
        database.stop()
        for port in map(int, self.store_ports.values()):
            for each in (port, port + GRPC_OFFSET):
                for path in Path("/tmp").glob(f"seaweedfs-*-{each}.sock"):
                    path.unlink()
        self._claim.close()

    @property
    def output(self):
        return "\n".join(f"== {name}\n{each.output}" for name, each in self.services.items())

    @property
    def first_account_url(self):
        return eventually(lambda: re.search(r"first account at (\S+)", self.output))[1]


def _claim_a_network():
    """The number N of a 127.77.N.0/24 that no other cluster has, and a socket that holds it."""
    for number in range(1, 255):
        with suppress(OSError):
            return socket.create_server((f"127.77.{number}.254", FIRST_STORE_PORT)), number
    raise OSError("No address in 127.77.0.0/16 can be used. Only Linux has them all on loopback.")


def _host_environment(environment):
    tools = [Path(find_tool(name)).parent for name in PROGRAMS]
    folders = [Path(sys.executable).parent, postgres.find_programs(), *tools]
    own = re.compile(r"GLOSSA_|DATABASE_URL|REDIS|AWS_|PG|(https?|all)_proxy", re.I)
    kept = {name: value for name, value in environment.items() if not own.match(name)}
    path = os.pathsep.join(dict.fromkeys(map(str, folders)))
    return kept | {"PATH": path, "AWS_EC2_METADATA_DISABLED": "true", "LC_ALL": "C.UTF-8"}
