"""What Kubernetes accepts as a name, a label or an address."""

import re
from functools import lru_cache

_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(?:\.{_LABEL})*"
_LABEL_VALUE = r"(?:[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?)?"
_PORT_NAME = r"[a-z0-9]+(-[a-z0-9]+)*"


@lru_cache(maxsize=1024)
def is_dns_label(text: str) -> bool:
    return len(text) <= 63 and bool(re.fullmatch(_LABEL, text))


def is_subdomain(text: str) -> bool:
    return len(text) <= 253 and bool(re.fullmatch(_SUBDOMAIN, text))


def is_service_name(text: str) -> bool:
    return is_dns_label(text) and text[0].isalpha()


def is_port_name(text: str) -> bool:
    return len(text) <= 15 and bool(re.fullmatch(_PORT_NAME, text) and re.search("[a-z]", text))


@lru_cache(maxsize=1024)
def is_label_value(text: str) -> bool:
    return len(text) <= 63 and bool(re.fullmatch(_LABEL_VALUE, text))


@lru_cache(maxsize=1024)
def is_qualified_name(text: str) -> bool:
    prefix, slash, name = text.rpartition("/")
    return bool(name and is_label_value(name) and (not slash or is_subdomain(prefix)))


def is_ip(text: str) -> bool:
    from ipaddress import ip_address  # few manifests have an address, so the others do not pay for the import

    if "%" in text:  # Python takes a zone, as in `fe80::1%eth0`, and Kubernetes does not
        return False
    try:
        ip_address(_without_leading_zeros(text))
    except ValueError:
        return False
    return True


def _without_leading_zeros(address: str) -> str:
    """Kubernetes still takes them, and Python does not."""
    return re.sub(r"\b0+(?=\d)", "", address)
