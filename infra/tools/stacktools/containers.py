"""Lets containers reach services that listen on this machine's loopback."""

import contextlib
import os
import socket
import socketserver
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Network:
    name: str
    #: This machine, as the network's containers know it.
    host: str


def docker(*arguments: str, stdin: bytes | None = None) -> str:
    done = subprocess.run(["docker", *arguments], input=stdin, capture_output=True)
    if done.returncode != 0:
        raise ChildProcessError(f"docker {arguments[0]} failed: {done.stderr.decode()}")
    return done.stdout.decode().strip()


@contextlib.contextmanager
def network_with_ports(ports: Sequence[int]) -> Iterator[Network]:
    """A new Docker network, on which each port leads to the same port of 127.0.0.1."""
    name = f"docket-local-{os.getpid()}"
    docker("network", "create", name)
    with contextlib.ExitStack() as closing:
        closing.callback(docker, "network", "rm", name)
        if sys.platform == "linux":
            host = docker("network", "inspect", "-f", "{{(index .IPAM.Config 0).Gateway}}", name)
            for port in ports:
                relay = closing.enter_context(_Relay((host, port), _Connection))
                threading.Thread(target=relay.serve_forever, daemon=True).start()
                closing.callback(relay.shutdown)
        else:
            # Docker Desktop has a relay of its own.
            host = "host.docker.internal"
        yield Network(name, host)


class _Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True


class _Connection(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        port = self.request.getsockname()[1]
        with socket.create_connection(("127.0.0.1", port)) as service:
            back = threading.Thread(target=_copy, args=(service, self.request), daemon=True)
            back.start()
            _copy(self.request, service)
            back.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
