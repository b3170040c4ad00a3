"""Give up, for good, everything that a student's code must not have.

Landlock (`man 7 landlock`) decides which files may be opened. Seccomp shuts what Landlock leaves
open: sockets, signals, shared memory, keys and file attributes.
"""

import ctypes
import errno
import os
import resource
import signal
import socket
import struct
import tempfile
import termios
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyseccomp as seccomp
from pyseccomp import EQ, LE, MASKED_EQ, Arg

from cmlearn.classroom.sandbox.guest.readable import ESSENTIAL, access

MAX_FILE_BYTES = 200 * 2**20
_MAX_NEW_TASKS = 500
_DIE_WITH_PARENT, _SET_SECCOMP, _ADOPT_ORPHANS, _NO_NEW_PRIVILEGES = 1, 22, 36, 38
_CAPABILITIES_VERSION = 0x2008_0522

# Landlock's numbers are the same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # Later versions know at least 15.

# The system calls that a student's code may make. Any other fails.
_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev lseek sendfile copy_file_range
    close close_range dup dup2 dup3 pipe pipe2 ftruncate fsync fdatasync fadvise64 creat umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat link linkat
    brk mmap munmap mremap mprotect madvise msync membarrier
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg getsockname getsockopt setsockopt shutdown
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    getpid gettid getppid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrandom getrlimit setrlimit getrusage times sysinfo uname
    fork vfork execve wait4 waitid exit exit_group
"""
# Copying a file copies its attributes, and a child may ask for a process group of its own.
# These report success and do nothing, so every process stays in the group that is ended.
_IGNORED = "chmod fchmod fchmodat utime utimes utimensat listxattr llistxattr setsid setpgid"
_REFUSED = "socket kill tgkill"

_NEW_NAMESPACE_OR_PARENT = 0x7E02_0000 | 0x8000
_LAST_FCNTL_BEFORE_SIGNALS, _DUPLICATE_CLOSING_ON_EXEC = 7, 1030
_SOCKET_KIND = 0xF
_FILTER_MODE = 2

_libc = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Worked out once; then each fork enters it, with a scratch folder of its own in `folder`.

    A file must be allowed by two sets of rules. The first leaves out what is private, which takes
    hundreds, so it is made once. The second keeps each fork from the others' folders and processes.
    """

    def __init__(self, private: list[Path], memory_bytes: int, folder: Path) -> None:
        self._access = allowed = access(private)
        self._shared_rules = _ruleset([*allowed.readable, "/proc"], allowed.listable, folder)
        self._filter = _compile_filter()
        self._memory_bytes = memory_bytes
        for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
            if 0 <= resource.getrlimit(kind)[0] < memory_bytes:
                raise OSError("`ulimit` allows less memory than c.Grading.megabytes.")

    def enter(self, scratch: Path) -> None:
        os.setsid()
        _prctl(_DIE_WITH_PARENT, signal.SIGKILL)
        _prctl(_ADOPT_ORPHANS, 1)  # so that the watchdog finds every descendant
        os.chdir(scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        self._limit_resources()
        _call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
        _prctl(_NO_NEW_PRIVILEGES, 1)
        own_rules = _ruleset([*self._access.roots, "/proc/self"], self._access.listable, scratch)
        for rules in (self._shared_rules, own_rules):
            _call("syscall", _RESTRICT_SELF, rules, 0)
            os.close(rules)
        _install_filter(self._filter)
        _prove_usable(scratch)

    def _limit_resources(self) -> None:
        """Backstops for what could happen between two of the watchdog's looks."""
        tasks = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        limits = {
            resource.RLIMIT_DATA: 2 * self._memory_bytes,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_NPROC: tasks + _MAX_NEW_TASKS,
            resource.RLIMIT_CORE: 0,
        }
        for kind, wanted in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (limit, limit))


def require_landlock() -> int:
    """Gives its version."""
    try:
        return _call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError as error:
        raise RuntimeError(f"its kernel offers no Landlock: {error.strerror}") from None


def _prove_usable(scratch: Path) -> None:
    """Landlock's rules do not hold on every file system, and then even right answers would fail."""
    try:
        for path in (*ESSENTIAL, scratch):
            os.close(os.open(path, os.O_RDONLY))
    except PermissionError as error:
        raise OSError(
            f"The sandbox cannot read {error.filename}. Keep Python, cmlearn and TMPDIR on a Linux "
            "file system and open to their user; under WSL, that means outside /mnt/c."
        ) from None


def _ruleset(readable: Iterable[str], listable: Iterable[str], writable: Path) -> int:
    everything = (1 << _RIGHTS_BY_VERSION.get(require_landlock(), 15)) - 1
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", everything), 8, 0)
    for path in readable:
        _allow(ruleset, path, _READ_FILE | _EXECUTE)
    for path in listable:
        _allow(ruleset, path, _LIST)
    _allow(ruleset, os.devnull, _READ_FILE | _WRITE_FILE)
    _allow(ruleset, writable, everything)
    return ruleset


def _allow(ruleset: int, path: str | Path, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except (FileNotFoundError, PermissionError):
        return  # What cannot be found stays forbidden.
    _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    os.close(target)


def _compile_filter() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    actions = {_ALLOWED: seccomp.ALLOW, _IGNORED: seccomp.ERRNO(0)}
    for names, action in {**actions, _REFUSED: seccomp.ERRNO(errno.EPERM)}.items():
        for name in names.split():
            rules.add_rule(action, name)
    for name, *conditions in _allowed_in_part():
        rules.add_rule(seccomp.ALLOW, name, *conditions)
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()


def _install_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    _prctl(_SET_SECCOMP, _FILTER_MODE, header)


def _allowed_in_part() -> Iterator[tuple]:
    yield "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACE_OR_PARENT, 0)
    yield "prlimit64", Arg(0, EQ, 0)
    yield "fcntl", Arg(1, LE, _LAST_FCNTL_BEFORE_SIGNALS)
    yield "fcntl", Arg(1, EQ, _DUPLICATE_CLOSING_ON_EXEC)
    for request in (termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX):
        yield "ioctl", Arg(1, EQ, request)
    # A pair of streams, as asyncio needs, cannot be pointed at any other socket.
    streams = Arg(1, MASKED_EQ, _SOCKET_KIND, socket.SOCK_STREAM)
    yield "socketpair", Arg(0, EQ, socket.AF_UNIX), streams
    # Before Linux 6.2, Landlock let a file that was opened only for reading be emptied.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR)


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _prctl(option: int, first: int, second: int | bytes = 0) -> None:
    _call("prctl", option, first, second, 0, 0)
