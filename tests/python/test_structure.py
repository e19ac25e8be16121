"""One word has one meaning in the whole workspace, and no two files need each other."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = [it for area in ("shared", "functions", "infra") for it in ROOT.glob(f"{area}/*/src")]
# Each module's flags, subcommands and error, as Rust has them everywhere.
CONVENTIONAL = {"Args", "Command", "Error"}
TYPE = re.compile(r"^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type) (\w+)", re.MULTILINE)


def test_no_two_types_share_a_name():
    files = defaultdict(list)
    for source in SOURCES:
        for path in source.rglob("*.rs"):
            for name in TYPE.findall(path.read_text()) if path.name != "tests.rs" else []:
                files[name].append(str(path.relative_to(ROOT)))
    shared = {name: paths for name, paths in files.items() if len(paths) > 1}
    assert set(shared) == CONVENTIONAL, {name: shared[name] for name in set(shared) - CONVENTIONAL}


def imports_within(source):
    """A module's own file may need its parts, and they it."""
    texts = {it: it.read_text().split("#[cfg(test)]")[0] for it in source.rglob("*.rs")}
    homes = {name: path for path, text in texts.items() for name in TYPE.findall(text)}
    for path, text in texts.items():
        own = path.parent if path.name == "mod.rs" else path.with_suffix("")
        for start, rest in re.findall(r"^use (crate|super)::([^;]+);", text, re.MULTILINE):
            words, base = re.findall(r"\w+", rest), own.parent if start == "super" else source
            modules = [base.joinpath(*words[:count]).with_suffix(".rs") for count in (1, 2, 3)]
            for other in [*filter(None, map(homes.get, words)), *filter(texts.get, modules)]:
                if not any(
                    whole.name in ("mod.rs", "lib.rs") and part.is_relative_to(whole.parent)
                    for whole, part in [(path, other), (other, path)]
                ):
                    yield path, other


def test_no_files_import_each_other_in_a_circle():
    imports = defaultdict(set)
    for source in SOURCES:
        for path, other in imports_within(source):
            imports[path].add(other)
    assert len(imports) > 200
    TopologicalSorter(imports).prepare()
