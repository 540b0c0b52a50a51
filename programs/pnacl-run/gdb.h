// pnacl-run's part in pnacl-gdb.
#pragma once

// A pnacl_sandbox_starter for a process that gdb is starting, which must have no other thread. The
// process becomes the sandbox itself, and this returns in its child, which goes on as the host.
int become_sandbox_for_gdb(const char *path, const int *descriptors, int count);
