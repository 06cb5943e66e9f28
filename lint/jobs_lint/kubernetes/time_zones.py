"""The names of time zones, as Go takes them."""

import re

_AREAS = (
    "Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|Brazil|Canada|Chile|Mexico|US"
)
_WITHOUT_AN_AREA = (
    r"Local|Factory|UTC|UCT|Universal|Zulu|Greenwich|GMT(?:[-+]?0)?|[CEMW]ET|[EHM]ST|EST5EDT|CST6CDT|MST7MDT|PST8PDT"
    r"|Cuba|Egypt|Eire|GB|GB-Eire|Hongkong|Iceland|Iran|Israel|Jamaica|Japan|Kwajalein|Libya|NZ|NZ-CHAT|Navajo|PRC"
    r"|Poland|Portugal|ROC|ROK|Singapore|Turkey|W-SU"
)


def may_be_time_zone(name: str) -> bool:
    """A place in a known area is looked up only if this machine has the whole database."""
    if not re.fullmatch(rf"(?:{_AREAS})(?:/[A-Z][\w+-]{{0,30}}){{1,2}}", name, re.ASCII):
        return bool(re.fullmatch(_WITHOUT_AN_AREA, name))
    # Some systems ship the old names apart, and an old database lacks the newest.
    return _is_listed(name) or not all(map(_is_listed, ("US/Pacific", "America/Coyhaique")))


def _is_listed(name: str) -> bool:
    from zoneinfo import ZoneInfo  # few manifests name a zone

    try:
        ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        return False
    return True
