"""seccomp.py ACTION CALL,CALL... COMMAND...: runs it with those system calls refused, or fatal."""

import ctypes
import errno
import os
import signal
import sys

ALLOW, KILL, ERRNO = 0x7FFF0000, 0x80000000, 0x50000

if __name__ == "__main__":
    action, calls, *command = sys.argv[1:]
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ALLOW))
    answer = ctypes.c_uint32(KILL if action == "KILL" else ERRNO | getattr(errno, action))
    for call in calls.split(","):
        number = library.seccomp_syscall_resolve_name(call.encode())
        assert library.seccomp_rule_add(rules, answer, number, 0) == 0, call
    assert library.seccomp_load(rules) == 0
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(command[0], command)
