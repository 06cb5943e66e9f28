import argparse
import tempfile
from pathlib import Path

from scripts.schemas import crds
from scripts.schemas.files import DATA, FROM_CRDS, FROM_OUR_TABLES, FROM_PACKAGES, render
from scripts.schemas.notation import Definitions


def definitions_of(name: str, crd_folder: Path | None) -> Definitions:
    if name in FROM_OUR_TABLES:
        return FROM_OUR_TABLES[name]()
    if name in FROM_PACKAGES:
        with tempfile.TemporaryDirectory() as scratch:
            return FROM_PACKAGES[name](Path(scratch))
    if name not in FROM_CRDS:
        raise SystemExit(f"there is no schema file called {name}")
    if crd_folder is None:
        raise SystemExit(f"{name} is made from its CRDs: name their folder with --crds")
    return crds.definitions(name, crd_folder)


parser = argparse.ArgumentParser(prog="python -m scripts.schemas", description="Write the bundled schemas.")
parser.add_argument("files", nargs="*", metavar="FILE", help="such as `trainer`; by default, all that can be made")
parser.add_argument("--crds", type=Path, metavar="FOLDER", help="a subfolder of JSON CRDs for each release")
arguments = parser.parse_args()

for file in arguments.files or [*FROM_OUR_TABLES, *FROM_PACKAGES, *(FROM_CRDS if arguments.crds else ())]:
    definitions = definitions_of(file, arguments.crds)
    (DATA / f"{file}.json").write_text(render(definitions))
    print(f"{file}: {len(definitions)} definitions")
