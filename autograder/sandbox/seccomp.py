"""Which system calls a sandbox may make. Any that is not listed fails, so new kernels open nothing new."""

import contextlib
import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable
from typing import Literal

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
XATTRS = """
setxattr getxattr listxattr removexattr lsetxattr lgetxattr llistxattr lremovexattr
fsetxattr fgetxattr flistxattr fremovexattr
"""
SIGNALS = "kill tkill tgkill"
FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # flags, locks and dups; not F_SETOWN, which signals
IOCTLS = (termios.TCGETS, termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
CLONE_FORBIDDEN = 0x7E028000  # new namespaces, and CLONE_PARENT
CLONE_THREAD = 0x10000
SOCKET_TYPE_MASK = 0xF
PR_SET_NAME = 15
PR_GET_NAME = 16
PR_GET_SECCOMP = 21

# The versions from which Landlock itself guards these.
LANDLOCK_TRUNCATION = 3
LANDLOCK_SIGNALS = 6

# The kernel's notice of a call that waits for us, and our verdict on it.
NOTICE = struct.Struct("QIIiIQ6Q")
VERDICT = struct.Struct("QqiI")
RECEIVE_NOTICE = 0xC0502100
SEND_VERDICT = 0xC0182101
CONTINUE = 1

Task = Literal["process", "thread"]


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


def program(landlock: int, *, supervised: bool) -> str:
    """Compile the filter for a version of Landlock. When `supervised`, some calls wait for `supervise`."""
    rules = _Filter()
    _add_common_rules(rules)
    _add_rules_for_opening(rules, landlock)
    _add_rules_for_processes(rules, landlock, supervised=supervised)
    return rules.compile()


class _Filter:
    def __init__(self) -> None:
        from pyseccomp import ERRNO, SyscallFilter

        self._rules = SyscallFilter(ERRNO(errno.ENOSYS))

    def add(self, action: int, names: str, *conditions: object) -> None:
        for name in names.split():
            if number(name) >= 0:  # each architecture lacks a few
                self._rules.add_rule(action, name, *conditions)

    def compile(self) -> str:
        with tempfile.TemporaryFile() as file:
            self._rules.export_bpf(file)
            file.seek(0)
            return file.read().hex()


def _add_common_rules(rules: _Filter) -> None:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    rules.add(ALLOW, ALLOWED)
    rules.add(ERRNO(0), IGNORED)
    rules.add(ERRNO(errno.ENOTSUP), XATTRS)
    rules.add(ERRNO(errno.EPERM), "socket connect bind ptrace")
    # A connected pair of streams leads nowhere else. asyncio and multiprocessing need one.
    is_stream = Arg(1, MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    rules.add(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), is_stream)
    rules.add(ALLOW, "prlimit64", Arg(0, EQ, 0))  # on itself alone
    for command in FCNTLS:
        rules.add(ALLOW, "fcntl", Arg(1, EQ, command))
    for command in IOCTLS:
        rules.add(ALLOW, "ioctl", Arg(1, EQ, command))
    for command in (PR_SET_NAME, PR_GET_NAME):
        rules.add(ALLOW, "prctl", Arg(0, EQ, command))


def _add_rules_for_opening(rules: _Filter, landlock: int) -> None:
    from pyseccomp import ALLOW, MASKED_EQ, Arg

    if landlock >= LANDLOCK_TRUNCATION:
        rules.add(ALLOW, "open openat truncate")
        return
    # Landlock would let a file be emptied by name, or by opening it without write access.
    for name, flags_argument in (("open", 1), ("openat", 2)):
        rules.add(ALLOW, name, Arg(flags_argument, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add(ALLOW, name, Arg(flags_argument, MASKED_EQ, os.O_ACCMODE, mode))


def _add_rules_for_processes(rules: _Filter, landlock: int, *, supervised: bool) -> None:
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NOTIFY, Arg

    on_fork = NOTIFY if supervised else ALLOW
    rules.add(on_fork, "fork vfork")
    rules.add(on_fork, "clone", Arg(0, MASKED_EQ, CLONE_FORBIDDEN, 0))
    if landlock >= LANDLOCK_SIGNALS:
        rules.add(ALLOW, SIGNALS)
    elif supervised:
        rules.add(NOTIFY, SIGNALS)
    else:
        rules.add(ERRNO(errno.EPERM), SIGNALS)


def supervise(listener: int, group: int, before_fork: Callable[[Task], None]) -> None:
    """Answer one waiting call. Signals must stay within `group`, and `before_fork` may raise."""
    with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller has died meanwhile
        notice = fcntl.ioctl(listener, RECEIVE_NOTICE, bytes(NOTICE.size))
        ticket, _, _, syscall, _, _, first_argument, *_ = NOTICE.unpack(notice)
        error = 0
        if syscall in map(number, SIGNALS.split()):
            error = _signal_error(ctypes.c_int32(first_argument).value, group)
        elif syscall == number("clone") and first_argument & CLONE_THREAD:
            before_fork("thread")
        else:
            before_fork("process")
        flags = 0 if error else CONTINUE
        fcntl.ioctl(listener, SEND_VERDICT, VERDICT.pack(ticket, 0, -error, flags))


def _signal_error(target: int, group: int) -> int:
    """The errno with which to refuse a signal, or 0 if its target is within the group."""
    if target in (0, -group):
        return 0
    if target < 0:
        return errno.EPERM
    try:
        return 0 if os.getpgid(target) == group else errno.EPERM
    except ProcessLookupError:
        return errno.ESRCH
