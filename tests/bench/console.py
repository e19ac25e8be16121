"""The web console's everyday pages, in the books that growth.py has filled."""

import contextlib
import http.client
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from statistics import median

from figures import Figure, require
from lab import PLAIN
from meters import Command, timed
from papers import made_up_bill
from stacktools.processes import binary, free_port, server
from stacktools.standins import run_standins

REVIEWS, REQUESTS = 20, 31


@contextlib.contextmanager
def visiting(books: Path) -> Iterator[Callable[[str], str]]:
    """Serves the books and signs in. Yields a function that gets a page."""
    docket: Command = [binary("docket"), "--data", books]
    address = f"127.0.0.1:{(port := free_port())}"

    def send(method: str, path: str, body: str | None = None) -> tuple[str, str]:
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            connection.request(method, f"/console/{path}", body, headers)
            answer = connection.getresponse()
            return answer.read().decode(), answer.getheader("set-cookie", "").split(";")[0]

    with server([*docket, "serve", "--listen", address], port, books.with_suffix(".log"), PLAIN):
        link = timed([*docket, "console", "--url", f"http://{address}"], PLAIN)[1].decode()
        headers = {"content-type": "application/x-www-form-urlencoded"}
        headers["cookie"] = send("POST", "sign-in", f"token={link.strip().split('#')[1]}")[1]
        yield lambda path: send("GET", path)[0]


def add_reviews(books: Path) -> str:
    """Returns one of the records."""
    (folder := books.with_suffix(".reviews")).mkdir()
    with run_standins() as standins:
        for index in range(REVIEWS):
            total = f"9{index}9.00"
            pdf = made_up_bill(
                standins, vendor="Oddly Ltd", number=f"O-{index}", printed_total=total
            )
            (folder / f"{index}.pdf").write_bytes(pdf)
    command: Command = [binary("docket"), "--json", "--data", books, "file", folder]
    filed = subprocess.run(command, env=PLAIN, capture_output=True).stdout
    return str(json.loads(filed.splitlines()[0])["record"])


def measure(books: Mapping[int, Path]) -> Iterator[Figure]:
    small, large = sorted(books)
    record = [add_reviews(folder) for folder in books.values()][0]
    pages = [
        ("The console's inbox", "inbox", f"{REVIEWS} documents waiting"),
        ("A search in it", "search?q=harbour", "Harbour Print"),
        ("A search in it for one old bill", "search?q=INV-000042", "Acme Gas"),
        ("A review in it", f"records/{record}", f" of {REVIEWS}<"),
    ]
    with visiting(books[small]) as get_small, visiting(books[large]) as get_large:
        for name, path, expected in pages:
            times = {get_small: list[float](), get_large: list[float]()}
            for _ in range(REQUESTS):
                for get, taken in times.items():
                    started = time.perf_counter()
                    require(expected in get(path), f"{path} to show {expected}")
                    taken.append((time.perf_counter() - started) * 1000)
            ours, theirs = median(times[get_large]), median(times[get_small])
            yield Figure(
                f"{name}, among {large:,}", "ms", ours, f"itself, with {small:,}", theirs, 1.3
            )
