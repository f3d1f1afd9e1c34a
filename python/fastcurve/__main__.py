"""``python -m fastcurve --cmake-dir`` tells a C++ project where the wheel's CMake package is."""

import argparse
from pathlib import Path

from . import _core, show_config


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m fastcurve", description="Without options, print how fastcurve was built."
    )
    parser.add_argument(
        "--cmake-dir", action="store_true", help="print the value for fastcurve_DIR"
    )
    if not parser.parse_args().cmake_dir:
        show_config()
        return
    # Beside the extension and not this file: an editable install keeps the two apart.
    folder = Path(_core.__file__).resolve().parent / "lib" / "cmake" / "fastcurve"
    if not folder.is_dir():
        parser.exit(1, f"{folder} does not exist: this copy of fastcurve was not built by pip\n")
    print(folder.as_posix())


if __name__ == "__main__":
    main()
