"""Shows that the simulation catches each mistake in sabotage.toml, in a copy of the source."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# Some mistakes show in one run of hundreds.
SEEDS_MAX = 2000
CLEAN_SEEDS = 100
BATCH = 6
# A mistake can also make a run wait for ever, which shows nothing of what the checks catch.
BATCH_SECONDS_MAX = 15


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


def first_violation(simulate: Path, mistake: str, seeds: int) -> str | None:
    environment = {**os.environ, "SABOTAGE": mistake}
    for start in range(0, seeds, BATCH):
        command = [str(simulate), "seeds", "--from", str(start), "--to", str(start + BATCH)]
        try:
            run = subprocess.run(
                command, env=environment, capture_output=True, text=True, timeout=BATCH_SECONDS_MAX
            )
        except subprocess.TimeoutExpired:
            continue
        for line in run.stdout.splitlines():
            # A panic would show only that the mistake was written badly.
            if line.startswith("VIOLATION") and "panicked" not in line:
                return line[:160]
    return None


def main() -> int:
    simulate = build(Path(sys.argv[1]).resolve() / "sabotage")
    if violation := first_violation(simulate, "none", CLEAN_SEEDS):
        print(f"The source fails with no mistake switched on: {violation}")
        return 1
    caught = []
    for name in mistakes():
        caught.append(first_violation(simulate, name, SEEDS_MAX))
        print(f"{name:<26} {caught[-1] or f'NOT CAUGHT in {SEEDS_MAX} seeds'}", flush=True)
    return 0 if all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
