"""One word has one meaning in the whole workspace."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Each module's flags, subcommands and error, as Rust has them everywhere.
CONVENTIONAL = {"Args", "Command", "Error"}
TYPE = re.compile(r"^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type) (\w+)", re.MULTILINE)


def test_no_two_types_share_a_name():
    files = defaultdict(list)
    for area in ("shared", "functions", "infra"):
        for path in ROOT.glob(f"{area}/*/src/**/*.rs"):
            for name in TYPE.findall(path.read_text()) if path.name != "tests.rs" else []:
                files[name].append(str(path.relative_to(ROOT)))
    shared = {name: paths for name, paths in files.items() if len(paths) > 1}
    assert set(shared) == CONVENTIONAL, {name: shared[name] for name in set(shared) - CONVENTIONAL}
