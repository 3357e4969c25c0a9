"""Which system calls a sandbox may make. Any that is not listed fails, so new kernels open nothing new."""

import contextlib
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable

from autograder.sandbox.inside.confine import LINUX, call, libc

ALLOWED = """
read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range dup dup2 dup3 pipe pipe2
stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents
getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat
symlink symlinkat creat ftruncate fsync fdatasync flock umask sendfile copy_file_range fadvise64
brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd2
futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity sched_getparam getcpu
sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority
nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times alarm setitimer getitimer pause
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
restart_syscall exit exit_group wait4 waitid execve getpid getppid gettid getpgrp getpgid getsid
getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit setrlimit getrusage sysinfo
uname getrandom sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
"""
# Landlock does not cover these. `shutil.copy` and the like use them, so they succeed and do nothing.
IGNORED = """
chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
setsid setpgid setpriority sched_setaffinity
"""
NO_XATTRS = " ".join(f"{p}{verb}xattr" for p in ("", "l", "f") for verb in ("set", "get", "list", "remove"))
SIGNALS = ("kill", "tkill", "tgkill")
FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # flags, locks and dups; not F_SETOWN, which signals
CLONE_FORBIDDEN = 0x7E028000  # new namespaces, and CLONE_PARENT
CLONE_THREAD = 0x10000
NOTICE, VERDICT = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
RECEIVE_NOTICE, SEND_VERDICT, CONTINUE = 0xC0502100, 0xC0182101, 1
PR_SET_NAME, PR_GET_NAME, PR_GET_SECCOMP = 15, 16, 21


def available() -> bool:
    """AUTOGRADER_SECCOMP=0 says no, to try out machines without it."""
    if not LINUX or os.environ.get("AUTOGRADER_SECCOMP") == "0":
        return False
    try:
        import pyseccomp  # noqa: F401 (it fails where libseccomp is not installed)

        return call(libc.prctl, PR_GET_SECCOMP) >= 0
    except (RuntimeError, OSError):
        return False


def number(name: str) -> int:
    import pyseccomp

    return pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)


def program(landlock: int, supervised: bool) -> str:
    """Compile the filter. When `supervised`, forks and unscoped signals wait for `supervise`."""
    import pyseccomp as s

    rules = s.SyscallFilter(s.ERRNO(errno.ENOSYS))
    refuse = s.ERRNO(errno.EPERM)

    def add(action: int, names: str, *conditions: object) -> None:
        for name in names.split():
            if number(name) >= 0:  # each architecture lacks a few
                rules.add_rule(action, name, *conditions)

    add(s.ALLOW, ALLOWED)
    add(s.ERRNO(0), IGNORED)
    add(s.ERRNO(errno.ENOTSUP), NO_XATTRS)
    add(refuse, "socket connect bind ptrace")
    # A connected pair of streams leads nowhere else. asyncio and multiprocessing need one.
    add(s.ALLOW, "socketpair", s.Arg(0, s.EQ, socket.AF_UNIX), s.Arg(1, s.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    add(s.ALLOW, "prlimit64", s.Arg(0, s.EQ, 0))
    for command in FCNTLS:
        add(s.ALLOW, "fcntl", s.Arg(1, s.EQ, command))
    for command in (termios.TCGETS, termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX):
        add(s.ALLOW, "ioctl", s.Arg(1, s.EQ, command))
    for command in (PR_SET_NAME, PR_GET_NAME):
        add(s.ALLOW, "prctl", s.Arg(0, s.EQ, command))

    if landlock >= 3:
        add(s.ALLOW, "open openat truncate")
    else:  # Landlock would let a file be emptied by name, or by opening it without write access
        for name, flags in (("open", 1), ("openat", 2)):
            add(s.ALLOW, name, s.Arg(flags, s.MASKED_EQ, os.O_TRUNC, 0))
            for mode in (os.O_WRONLY, os.O_RDWR):
                add(s.ALLOW, name, s.Arg(flags, s.MASKED_EQ, os.O_ACCMODE, mode))

    forks = s.NOTIFY if supervised else s.ALLOW
    add(forks, "fork vfork")
    add(forks, "clone", s.Arg(0, s.MASKED_EQ, CLONE_FORBIDDEN, 0))
    add(s.ALLOW if landlock >= 6 else s.NOTIFY if supervised else refuse, " ".join(SIGNALS))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read().hex()


def supervise(listener: int, group: int, forking: Callable[[bool], None]) -> None:
    """Answer one waiting call. `forking(is_thread)` may raise; signals must stay within `group`."""
    with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller has died meanwhile
        notice = fcntl.ioctl(listener, RECEIVE_NOTICE, bytes(NOTICE.size))
        ticket, _, _, syscall, _, _, argument, *_ = NOTICE.unpack(notice)
        failure = 0
        if syscall in map(number, SIGNALS):
            (target,) = struct.unpack("i", struct.pack("I", argument & 0xFFFFFFFF))
            try:
                inside = target in (0, -group) or target > 0 and os.getpgid(target) == group
                failure = 0 if inside else errno.EPERM
            except ProcessLookupError:
                failure = errno.ESRCH
        else:
            forking(syscall == number("clone") and bool(argument & CLONE_THREAD))
        fcntl.ioctl(listener, SEND_VERDICT, VERDICT.pack(ticket, 0, -failure, 0 if failure else CONTINUE))
