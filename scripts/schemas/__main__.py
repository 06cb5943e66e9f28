import sys
import tempfile
from pathlib import Path

from scripts.schemas.files import DATA, FROM_OUR_TABLES, FROM_PACKAGES, render

with tempfile.TemporaryDirectory() as scratch:
    for name in sys.argv[1:] or [*FROM_OUR_TABLES, *FROM_PACKAGES]:
        definitions = FROM_PACKAGES[name](Path(scratch)) if name in FROM_PACKAGES else FROM_OUR_TABLES[name]()
        (DATA / f"{name}.json").write_text(render(definitions))
        print(f"{name}: {len(definitions)} definitions")
