"""From Slack's signed event to the reply in the thread, through `docket serve`."""

import io
import time
from collections.abc import Iterator
from statistics import median

import papers
from figures import Figure, require
from lab import PLAIN, Lab
from meters import Command, timed
from stacktools.http import request
from stacktools.processes import binary, free_port, server
from stacktools.standins import run_standins

UPLOADS = 11
REPLY_SECONDS_MAX = 60


def photo(index: int) -> bytes:
    papers.receipt(index, (1200, 1600), grain=8)[0].save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


def measure(lab: Lab) -> Iterator[Figure]:
    address = f"127.0.0.1:{(port := free_port())}"
    serve: Command = [
        binary("docket"),
        "--data",
        lab.scratch / "books",
        "serve",
        "--listen",
        address,
    ]
    reading = PLAIN | {"DOCKET_OCR_MODELS": str(lab.ocr_models)}
    with run_standins() as standins:
        slack = ("api_url", "signing_secret", "bot_token")
        env = reading | {f"DOCKET_SLACK_{it.upper()}": standins.settings[it] for it in slack}

        def seconds_to_reply(file: bytes) -> float:
            signed = (share := standins.share({"bill": file}))["request"]
            url, started = f"http://{address}{signed['path']}", time.perf_counter()
            request("POST", url, signed["body"].encode(), signed["headers"])
            while not (replies := standins.replies(share)):
                require(time.perf_counter() - started < REPLY_SECONDS_MAX, "a reply")
                time.sleep(0.003)
            seconds = time.perf_counter() - started
            require("Filed" in replies[0]["shown"], f"a filing, not {replies[0]['shown']!r}")
            return seconds

        with server(serve, port, lab.scratch / "serve.log", env):
            for kind, make in (("a PDF", standins.bill), ("a photo", photo)):
                ours, alone = [], []
                for index in range(UPLOADS):
                    (path := lab.scratch / "bill").write_bytes(file := make(index))
                    ours.append(seconds_to_reply(file) * 1000)
                    alone.append(timed([binary("docket"), "read", path], reading)[0] * 1000)
                what, peer = f"From the event to the reply, {kind}", "`docket read` alone"
                yield Figure(what, "ms", median(ours), peer, median(alone), None)
