"""The `jobs-lint` command."""

import gc
import sys

INTERRUPTED = 130


def main() -> None:
    gc.disable()  # importing makes no garbage; the run turns the collector back on
    try:
        from jobs_lint.cli.command import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
