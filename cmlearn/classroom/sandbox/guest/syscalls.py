"""Seccomp: the system calls that student code may make. Any other fails.

This shuts what Landlock leaves open: sockets, signals, shared memory, keys and file attributes.
"""

import ctypes
import errno
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Iterator

import pyseccomp as seccomp
from pyseccomp import EQ, LE, MASKED_EQ, Arg

from cmlearn.classroom.sandbox.guest.libc import prctl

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
_SET_SECCOMP, _FILTER_MODE = 22, 2


def compile_filter() -> bytes:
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


def install(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    prctl(_SET_SECCOMP, _FILTER_MODE, header)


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
