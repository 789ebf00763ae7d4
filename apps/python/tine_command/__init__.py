"""The `tine` command. It stands apart from the package, which would take time to import."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # An editable install keeps the program apart from this file.
    places = (os.path.join(folder, "tine") for folder in __path__)
    program = next(filter(os.path.isfile, places), None)
    if program is None:
        sys.exit("tine: this installation was built without the command line (TINE_CLI)")
    os.execv(program, [program, *sys.argv[1:]])
