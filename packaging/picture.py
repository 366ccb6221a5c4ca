"""Runs plain clprobe on a terminal, and prints parts of its output as SVG.

Usage: python3 packaging/picture.py > docs/picture.svg
It needs the package `rich`, and `clprobe` on the PATH.
"""

import contextlib
import io
import os
import pty
import subprocess
import termios

from rich.console import Console
from rich.text import Text

COLUMNS = 96

# The whole output has hundreds of lines. The picture keeps the start of the first
# device, and the summary at the end.
DEVICE_LINES = 24

# Rich's own frame loads a font from the web, which a picture on GitHub may not do.
FRAME = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">
{backgrounds}{matrix}
</g>
</svg>"""


def run_on_terminal(command: str) -> str:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, COLUMNS))
    environment = os.environ | {"TERM": "xterm-256color"}
    shown = b""
    with subprocess.Popen(command, shell=True, stdout=theirs, env=environment):
        os.close(theirs)
        # On Linux a terminal ends with an error, and not with an empty read.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def first_line_with(lines: list[Text], words: str) -> int:
    return next(index for index, line in enumerate(lines) if words in line.plain)


def main() -> None:
    output = Text.from_ansi(run_on_terminal("clprobe").rstrip())
    # A UUID would identify the card on which the picture was made.
    lines = [line for line in output.split(allow_blank=True) if "UUID" not in line.plain]
    device = first_line_with(lines, "━ Device 0:0")
    summary = first_line_with(lines, "━ Summary")
    gap = Text("⋮", "dim")
    prompt = Text.assemble(("$ ", "green"), ("clprobe", "bold"))
    shown = [prompt, gap, *lines[device : device + DEVICE_LINES], gap, *lines[summary:]]

    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    for line in shown:
        console.print(line)
    print(console.export_svg(title="", code_format=FRAME, unique_id="t"))


if __name__ == "__main__":
    main()
