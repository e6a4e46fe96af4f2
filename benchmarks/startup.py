"""What a user waits for before any work: imports and compilation."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import timed, write


def main():
    program, rows = Path(sys.executable).with_name("ojsnmf"), []
    with tempfile.TemporaryDirectory() as folder:
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}, "cwd": folder}
        for what, arguments in [
            ("first demo, which compiles", ["demo"]),
            ("second demo", ["demo"]),
            ("--help", ["--help"]),
        ]:
            seconds = timed(
                subprocess.run, [program, *arguments], capture_output=True, check=True, **options
            )[1]
            rows.append({"what": what, "seconds": seconds})
    write("startup", rows)


if __name__ == "__main__":
    main()
