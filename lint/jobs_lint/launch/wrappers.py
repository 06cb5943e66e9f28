"""Programs such as `env` and `timeout`, which only start the command that follows them."""

import re
from typing import NamedTuple

from jobs_lint.launch.values import Environment, Value


class _Wrapper(NamedTuple):
    subcommand: str = ""
    switches: str = "--"  # a pattern for the options that are passed over
    valued: tuple[str, ...] = ()  # options that are passed over with the word after them
    operands: int = 0


_WRAPPERS = {
    **dict.fromkeys(("env", "nohup", "time", "setsid", "unbuffer"), _Wrapper()),
    **dict.fromkeys(("tini", "dumb-init"), _Wrapper(switches="--|-[sg]")),
    "timeout": _Wrapper(switches=r"--[\w=-]*", valued=("-s", "-k"), operands=1),
    "stdbuf": _Wrapper(switches=r"-[ioe]\w+"),
    "numactl": _Wrapper(switches=r"--[\w=,-]*", valued=("-N", "-m", "-C")),
    "uv": _Wrapper("run", switches=r"--(?:no-sync|frozen|locked|active)?"),
    "poetry": _Wrapper("run"),
    "conda": _Wrapper("run", switches="--no-capture-output|--live-stream", valued=("-n", "--name", "-p")),
}


def unwrapped(words: list[Value], environment: Environment) -> tuple[list[Value], Environment]:
    """The command inside any wrappers. One with an option that is not known here stays as it is."""
    while (name := words[0].outline.rpartition("/")[2]) in _WRAPPERS:
        rest, added = _after_options(words[1:], _WRAPPERS[name]), {}
        while name == "env" and rest and (assigned := re.match(r"(\w+)=", rest[0].outline)):
            added[assigned[1]] = rest.pop(0).slice(assigned.end())
        if not rest or rest[0].outline.startswith("-"):
            break
        words, environment = rest, environment._replace(variables=environment.variables | added)
    return words, environment


def _after_options(words: list[Value], wrapper: _Wrapper) -> list[Value]:
    if wrapper.subcommand and (not words or words.pop(0).text != wrapper.subcommand):
        return []
    while words and (words[0].outline in wrapper.valued or re.fullmatch(wrapper.switches, words[0].outline)):
        words = words[2:] if words[0].outline in wrapper.valued else words[1:]
    return words[wrapper.operands :]
