"""The seccomp filters that decide which system calls a sandboxed bot or build may make.

Several filters are loaded, and for each call the kernel applies the strictest verdict.
"""

import errno
import fcntl
import mmap
import os
import socket
import stat
import termios
from functools import cache
from typing import Literal

from seccompy import Action, ArgCmp, CmpOp, Filter, FilterFlag, syscall_nr
from seccompy.notify import Listener

Role = Literal["python", "program", "build"]
"""What is confined. A program may also call `execve`, and a build may also start processes."""

# These touch only the process itself, or files that Landlock lets it open.
_HARMLESS = """
    read write readv writev pread64 preadv lseek close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir brk munmap mremap mprotect membarrier
    set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep
    time gettimeofday clock_getres times getrusage getrlimit uname sysinfo getrandom
    getpid gettid getppid getuid geteuid getgid getegid getresuid getresgid getgroups getpgrp
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    exit exit_group
    pwrite64 pwritev sendfile ftruncate umask
    creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    recvfrom getsockname getpeername shutdown
"""
_WITH_CONDITIONS = """
    open openat clone fallocate mmap madvise fcntl ioctl futex prlimit64 clock_gettime kill tgkill
    close_range socketpair sendto
"""
# These succeed and do nothing. A real `flock` would let two hosts talk, and a bot's single process
# needs no lock. The other calls would affect files or a disk that others use.
_PRETENDED = "flock fsync fdatasync msync fadvise64"
# These fail as if the kernel lacked them, so libraries fall back on other calls. clone3 is here
# because a filter cannot inspect its flags.
_ABSENT = "clone3 copy_file_range statfs fstatfs fchmodat2"
_UNSUPPORTED = "listxattr llistxattr flistxattr"
_FOR_A_BUILD = "fork vfork wait4 waitid getpgid getsid getpriority"
# For a build, these too succeed and do nothing. Its processes must stay in one group, so that one
# signal reaches them all. And Landlock cannot keep a change of dates or owners to one folder.
_PRETENDED_FOR_A_BUILD = """
    setsid setpgid setpriority setrlimit setuid setgid setresuid setresgid
    utime utimes utimensat chown fchown lchown fchownat
"""
_MODE_ARGUMENT = {"chmod": 1, "fchmod": 1, "fchmodat": 2}
_CLONE_FILES, _CLONE_THREAD = 0x400, 0x10000
_CLONE_NAMESPACES = (0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000)
_CLOSE_RANGE_UNSHARE = 2
_O_TMPFILE = 0o20000000
_SOCKET_TYPE = 0xF
_F_OFD_GETLK, _F_OFD_SETLK, _F_OFD_SETLKW, _F_DUPFD_CLOEXEC = 36, 37, 38, 1030
_LOCKING_FCNTLS = (fcntl.F_SETLK, fcntl.F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW)
_FUTEX_PRIVATE, _FUTEX_COMMAND, _FUTEX_WAITS = 0x80, 0x7F, (0, 9)
_PLAIN_FCNTLS = (
    fcntl.F_DUPFD, _F_DUPFD_CLOEXEC, fcntl.F_GETLK, _F_OFD_GETLK,
    fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL,
)  # fmt: skip
_PLAIN_IOCTLS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD)


def restrict(role: Role) -> None:
    """Load the seccomp filters into this process for good.

    A build must have called `intercept_chmod` first, since these filters let its chmod through.
    """
    signals = Filter(default=Action.ALLOW)
    for name in ("kill", "tgkill"):
        signals.errno(name, errno.EPERM, args=[ArgCmp(0, CmpOp.NE, os.getpid())])
    signals.load()
    _conditions(is_build=role == "build").load()
    _allow_list(role).load()  # last, since it forbids loading another


def intercept_chmod() -> Listener | None:
    """Make chmod do nothing, and return a listener that hears of each call that adds `x`.

    A linker uses chmod to make its output executable, but Landlock cannot keep chmod to one folder.
    So the call waits while the listener's owner does the work. Some containers allow no listener,
    and the result is then None.
    """
    heard = Filter(default=Action.ALLOW, flags=FilterFlag.NEW_LISTENER)
    unheard = Filter(default=Action.ALLOW)
    for name in filter(_exists, _MODE_ARGUMENT):
        heard.notify(name, args=_bits(_MODE_ARGUMENT[name], stat.S_IXUSR, stat.S_IXUSR))
        heard.errno(name, 0)
        unheard.errno(name, 0)
    try:
        return heard.load()
    except OSError:
        return unheard.load()


def compile_ahead() -> list[bytes]:
    """Compile and cache the seccomp filters, so that processes forked later need not do so."""
    filters = _conditions(is_build=False), _allow_list("python"), _allow_list("program")
    return [calls.program for calls in filters]


def _bits(index: int, mask: int, value: int) -> list[ArgCmp]:
    """Return the condition that the bits in `mask` of a call's argument equal `value`."""
    return [ArgCmp(index, CmpOp.MASKED_EQ, value, mask)]


def _exists(name: str) -> bool:
    try:
        syscall_nr(name)
    except ValueError:  # not every processor has every call
        return False
    return True


@cache
def _allow_list(role: Role) -> Filter:
    """Build the filter that refuses every system call not listed, including any that Linux adds."""
    calls = Filter(default=Action.ERRNO | errno.EPERM)
    allowed, pretended = {
        "python": ("", "fchmod"),
        "program": ("execve", "fchmod"),
        "build": (f"execve {_FOR_A_BUILD} {' '.join(_MODE_ARGUMENT)}", _PRETENDED_FOR_A_BUILD),
    }[role]
    for name in filter(_exists, f"{_HARMLESS} {_WITH_CONDITIONS} {allowed}".split()):
        calls.allow(name)
    errors = {f"{_PRETENDED} {pretended}": 0, _ABSENT: errno.ENOSYS, _UNSUPPORTED: errno.ENOTSUP}
    for refused, error in errors.items():
        for name in filter(_exists, refused.split()):
            calls.errno(name, error)
    return calls


@cache
def _conditions(*, is_build: bool) -> Filter:
    """Build the filter that allows or refuses certain system calls by their arguments."""
    calls = Filter(default=Action.ALLOW)

    # Before Linux 6.2, Landlock let a file that was not opened for writing be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE) if _exists(name) else ():
            truncating = _bits(flags, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            calls.errno(name, errno.EACCES, args=truncating)

    if is_build:
        for flag in _CLONE_NAMESPACES:
            calls.errno("clone", errno.EPERM, args=_bits(0, flag, flag))
    else:  # allow new threads, but not new processes
        calls.errno("clone", errno.EPERM, args=_bits(0, _CLONE_THREAD, 0))

    # Refuse what would defeat the measuring of a temporary folder: a second table of open files,
    # files that never had a name, and space that is allocated instantly.
    calls.errno("clone", errno.EPERM, args=_bits(0, _CLONE_THREAD | _CLONE_FILES, _CLONE_THREAD))
    calls.errno("close_range", errno.EPERM, args=_bits(2, *[_CLOSE_RANGE_UNSHARE] * 2))
    for name, flags in (("open", 1), ("openat", 2)):
        if _exists(name):
            calls.errno(name, errno.EOPNOTSUPP, args=_bits(flags, _O_TMPFILE, _O_TMPFILE))
    calls.errno("fallocate", errno.EOPNOTSUPP)

    # A pair of connected sockets, as asyncio, Java and Cargo make, can reach only each other.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET) if is_build else (socket.SOCK_STREAM,):
        of_this_kind = _bits(1, _SOCKET_TYPE, kind)
        calls.allow("socketpair", args=[ArgCmp(0, CmpOp.EQ, socket.AF_UNIX), *of_this_kind])
    calls.errno("socketpair", errno.EPERM)
    calls.errno("sendto", errno.EPERM, args=[ArgCmp(4, CmpOp.NE, 0)])  # with an address

    # Shared memory can be kept without being resident, and so without being counted.
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    calls.errno("mmap", errno.EPERM, args=_bits(3, shared, shared))
    # The high advice values include operations with which root could harm the machine.
    calls.errno("madvise", errno.EINVAL, args=[ArgCmp(2, CmpOp.GE, 64)])

    for command in _LOCKING_FCNTLS:
        calls.errno("fcntl", 0, args={1: command})  # succeeds and does nothing, like flock
    for command in _PLAIN_FCNTLS:
        calls.allow("fcntl", args={1: command})
    calls.errno("fcntl", errno.EPERM)
    # Two hosts could talk by waking a futex in a library that both map. So a shared futex may only
    # be waited on, which is all that joining a thread needs.
    calls.allow("futex", args=_bits(1, _FUTEX_PRIVATE, _FUTEX_PRIVATE))
    for command in _FUTEX_WAITS:
        calls.allow("futex", args=_bits(1, _FUTEX_COMMAND, command))
    calls.errno("futex", errno.EPERM)

    for command in _PLAIN_IOCTLS:
        calls.allow("ioctl", args={1: command})
    calls.errno("ioctl", errno.ENOTTY)

    calls.allow("prlimit64", args={0: 0, 2: 0})  # reading its own limits
    calls.errno("prlimit64", 0, args={0: 0, 3: 0})  # setting them succeeds and does nothing
    calls.errno("prlimit64", errno.EPERM)
    # A negative clock is the CPU clock of another process.
    calls.errno("clock_gettime", errno.EINVAL, args=_bits(0, 1 << 31, 1 << 31))
    return calls
