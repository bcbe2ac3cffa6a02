"""The `fastseg` command. Nothing heavy is imported until the arguments have been parsed."""

from collections.abc import Sequence
from importlib import import_module

from .messages import describe, prepare_terminal, warn
from .parser import build_parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    options = build_parser().parse_args(arguments)
    prepare_terminal()
    try:
        return int(import_module(f".{options.command}", __name__).run(options))
    except KeyboardInterrupt:
        warn("interrupted")
        return 130
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        warn(f"error: {describe(error)}")
        return 1
