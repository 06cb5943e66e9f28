"""Reads the generated model classes of a PyPI package, without running them."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def model_sources(requirement: str, folder: str, scratch: Path) -> dict[str, str]:
    """The source text of each model, by class name."""
    destination = scratch / requirement
    pip("download", "--no-deps", "--only-binary=:all:", "--dest", destination, requirement)
    with zipfile.ZipFile(next(destination.glob("*.whl"))) as wheel:
        texts = [wheel.read(name).decode() for name in wheel.namelist() if name.startswith(folder)]
    return {found[1]: text for text in texts if (found := re.search(r"(?m)^class (\w+)", text))}
