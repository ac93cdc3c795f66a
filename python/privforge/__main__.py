"""The `privforge` command."""

import signal
import sys

from ._native import run_command_line


def main() -> int:
    # The command has its own handler for Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command_line(["privforge", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
