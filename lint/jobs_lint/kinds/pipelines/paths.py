"""Where kfp 1.8 puts a container's files."""

import re

# An output is collected from FOLDER/data in here, with or without a placeholder, unless it is in `fileOutputs`.
OUTPUTS_FOLDER = "/tmp/outputs"


def folder_name(port: str) -> str:
    return re.sub(r"[^-_.0-9a-zA-Z]+", "_", port)
