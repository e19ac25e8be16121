"""Shows that the simulation catches each mistake in sabotage.toml, in a copy of the source."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SEEDS = 100


def sabotaged_sources() -> dict[str, str]:
    """Each affected file's text, with every mistake written in behind its own switch."""
    sources: dict[str, str] = {}
    for name, mistake in mistakes().items():
        file, anchor = mistake["file"], mistake["before"]
        text = sources.get(file) or (ROOT / file).read_text()
        if text.count(anchor) != 1:
            sys.exit(f"{name}: {file} has changed. Update its `before` in sabotage.toml.")
        switch = f'std::env::var("SABOTAGE").is_ok_and(|name| name == "{name}")'
        sources[file] = text.replace(anchor, mistake["insert"].replace("ON", switch) + anchor)
    return sources


def mistakes() -> dict[str, dict[str, str]]:
    return tomllib.loads((HERE / "sabotage.toml").read_text())


def build(folder: Path) -> Path:
    source = folder / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "target", "dist"))
    for file, text in sabotaged_sources().items():
        (source / file).write_text(text)
    command = ["cargo", "build", "--locked", "--package", "docket-simulation"]
    subprocess.run([*command, "--target-dir", folder / "target"], cwd=source, check=True)
    return folder / "target" / "debug" / "simulate"


def first_violation(simulate: Path, mistake: str) -> str | None:
    command = [str(simulate), "seeds", "--to", str(SEEDS)]
    run = subprocess.run(
        command, env={**os.environ, "SABOTAGE": mistake}, capture_output=True, text=True
    )
    # A panic would show only that the mistake was written badly.
    lines = [line for line in run.stdout.splitlines() if "panicked" not in line]
    return next((line[:160] for line in lines if line.startswith("VIOLATION")), None)


def main() -> int:
    simulate = build(Path(sys.argv[1]).resolve() / "sabotage")
    if violation := first_violation(simulate, "none"):
        print(f"The source fails with no mistake switched on: {violation}")
        return 1
    caught = {name: first_violation(simulate, name) for name in mistakes()}
    for name, violation in caught.items():
        print(f"{name:<22} {violation or f'NOT CAUGHT in {SEEDS} seeds'}")
    return 0 if all(caught.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
