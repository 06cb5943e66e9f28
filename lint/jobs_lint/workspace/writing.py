"""Writes files."""

import os
import stat

from jobs_lint.errors import JobsLintError


def write_atomically(path: str, data: bytes) -> None:
    real = os.path.realpath(path)
    draft = f"{real}.{os.getpid()}.tmp"
    try:
        with open(draft, "xb") as stream:
            try:
                if os.path.exists(real):
                    os.chmod(draft, stat.S_IMODE(os.stat(real).st_mode))
                stream.write(data)
                stream.close()
                os.replace(draft, real)
            except BaseException:
                os.unlink(draft)
                raise
    except OSError as error:
        raise JobsLintError(f"cannot write {path}: {error.strerror}") from None
