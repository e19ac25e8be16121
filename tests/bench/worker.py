"""The worker's memory, with its parser's, on the largest files that users bring."""

from collections.abc import Iterator

import papers
from figures import Figure, require
from lab import Lab, fresh_office
from meters import peak_megabytes
from stacktools.template import load_template


def measure(lab: Lab) -> Iterator[Figure]:
    size = load_template()["Resources"]["Worker"]["Properties"]["MemorySize"]
    for kind, (file, total) in (
        ("scanned PDF", papers.huge_scan()),
        ("photo of 48 megapixels", papers.huge_photo()),
    ):
        with fresh_office(lab.ocr_models) as office:
            reply = office.reply_to(office.upload("bill", file))["shown"]
            require(total in reply, f"{total} in {reply!r}")
            peak = max(map(peak_megabytes, office.stack.process_ids("Worker")))
        what = f"Worker's peak, {len(file) >> 20} MB {kind}"
        yield Figure(what, "MB", peak, "its configured size", size, 1 / 2)
