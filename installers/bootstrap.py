"""Set up Reprieve in this checkout, then run it or its tests.

usage: python3 installers/bootstrap.py run [arguments for reprieve]
       python3 installers/bootstrap.py test [arguments for pytest]

Everything goes into .venv, except for system packages on Linux, which are offered first.
The tests run in parallel, unless you add -n 0.
"""

import os
import subprocess
import sys

if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be asked to run this file
    sys.exit("Reprieve needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ".")

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from installers import environment, real_clients, system_packages
from installers.steps import CHECKOUT, SetupError, say

ACTIONS = {
    "run": ["reprieve"],
    # Tests are handed out one at a time, or one worker would get all the long ones.
    "test": ["pytest", "--numprocesses=auto", "--maxschedchunk=1"],
}


def prepare(*, for_tests: bool) -> str:
    """Return the Python that has Reprieve installed."""
    if sys.platform == "linux":
        system_packages.provide(system_packages.missing())
    python = environment.ensure(CHECKOUT, dev=for_tests)
    # The tests can shut the clients in only on Linux.
    if for_tests and sys.platform == "linux":
        real_clients.ensure()
    return str(python)


def main(arguments: list[str]) -> int:
    action, *rest = arguments or [""]
    if action in ("-h", "--help"):
        print(__doc__)
        return 0
    if action not in ACTIONS:
        say(__doc__)
        return 2
    try:
        python = prepare(for_tests=action == "test")
    except SetupError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("\nStopped. Run the same command again to carry on.")
        return 130
    if action == "test":
        os.chdir(CHECKOUT)
    command = [python, "-P", "-m", *ACTIONS[action], *rest]
    if sys.platform != "win32":  # on Windows, exec hands the console back at once
        os.execv(python, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
