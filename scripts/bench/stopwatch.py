"""Run a shell command, and write its exit code, wall time, CPU time and peak memory to a file.

A child's peak starts at its parent's, so the parent has to be a process as small as this one.
"""

import os
import signal
import sys
import time

if __name__ == "__main__":
    report, command = sys.argv[1:]
    signal.signal(signal.SIGTERM, lambda *_: None)  # It is meant for the command, whose figures are still wanted.
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp("bash", ["bash", "-c", command], os.environ), 0)
    seconds = time.perf_counter() - start
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures = os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, peak
    os.write(int(report), " ".join(map(str, figures)).encode())
