"""`make bench`: prints the table in docs/performance.md. A missed target is not an error."""

import argparse
import platform
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import bank
import claims
import growth
import ingress
import reading
import reply
import worker
from figures import HEADER
from lab import Lab

BENCHMARKS = {
    "ingress": ingress.measure,
    "claims": claims.measure,
    "pdf": reading.text_pdfs,
    "ocr": reading.photos,
    "reply": reply.measure,
    "worker": worker.measure,
    "growth": growth.measure,
    "bank": bank.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' environment")
    parser.add_argument("--sam", type=Path, required=True, help="SAM CLI's environment")
    parser.add_argument("--ocr-models", type=Path, required=True)
    parser.add_argument("--corpus", type=Path, help="a labelled folder with pdf/ and photo/")
    parser.add_argument("--records", type=int, default=100_000, help="in the larger books")
    parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"{', '.join(unknown)}: choose among {', '.join(BENCHMARKS)}")
    if arguments.corpus and not (arguments.corpus / "truth.jsonl").is_file():
        parser.error(f"{arguments.corpus} has no truth.jsonl. docs/accuracy.md describes it.")

    # So that a cancelled run still stops its servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    machine = platform.machine().replace("aarch64", "arm64")
    [emulator] = arguments.sam.glob(f"lib/*/site-packages/samcli/local/rapid/*-rie-{machine}")
    python, models = arguments.peers.absolute() / "bin/python", arguments.ocr_models.absolute()
    print(HEADER)
    for name in arguments.names or BENCHMARKS:
        with TemporaryDirectory() as scratch:
            lab = Lab(Path(scratch), python, emulator, models, arguments.corpus, arguments.records)
            for figure in BENCHMARKS[name](lab):
                print(figure.row(), flush=True)


if __name__ == "__main__":
    main()
