"""For commands that carry on past an input they cannot use."""

import sys


class Faults:
    """Reports each fault at once, and remembers to end with status 1."""

    def __init__(self) -> None:
        self._any = False

    def report(self, error: Exception) -> None:
        self._any = True
        # Not click.echo, which would write past a progress bar's hold on stderr.
        print(f"Error: {error}", file=sys.stderr)

    def exit_if_any(self) -> None:
        if self._any:
            sys.exit(1)
