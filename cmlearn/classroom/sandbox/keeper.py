"""A script that ends a sandbox's processes and removes its folder, however the grader goes.

It reads their ids from standard input, which closes when the grader does.
"""

import shutil
import signal
import sys
from contextlib import suppress

import psutil

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    processes = []
    for line in sys.stdin:
        with suppress(psutil.Error):
            processes.append(psutil.Process(int(line)))
    for process in processes:
        with suppress(psutil.Error):  # psutil notices an id that has been given out again.
            process.kill()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
