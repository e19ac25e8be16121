"""`make picture`: draws the README's picture from what the demo prints on a terminal."""

import io
import os
import pty
import re
import subprocess
import termios

from rich.console import Console
from rich.text import Text

from stacktools.processes import ROOT, binary

COLUMNS = 100
#: The paragraphs that fit a first screen, by how they start.
SHOWN = ("$ docket file", "flyers.pdf:", "2. ", "4. ", "Docket replies")


def demo_output() -> Text:
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (50, COLUMNS))
    env, printed = os.environ | {"TERM": "xterm-256color"}, b""
    with subprocess.Popen(
        [binary("docket-demo")], stdout=terminal, env=env, stderr=subprocess.DEVNULL
    ) as demo:
        os.close(terminal)
        try:
            while chunk := os.read(screen, 4096):
                printed += chunk
        except OSError:
            # Linux reports the end of a terminal's output as an error.
            pass
    if demo.returncode != 0:
        raise ChildProcessError("The demo failed. Run `make demo` to see why.")
    return Text.from_ansi(printed.decode().replace("\r\n", "\n"))


def main() -> None:
    shown = [it for it in demo_output().split("\n\n") if it.plain.startswith(SHOWN)]
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text("\n\n").join(shown))
    # The picture should not make a reader's browser fetch a font from a third party.
    svg = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="make demo"), flags=re.DOTALL)
    (ROOT / "docs/demo.svg").write_text(svg)


if __name__ == "__main__":
    main()
