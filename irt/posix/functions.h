// The functions of pnacl-irt-posix, which has what POSIX needs and Native Client's interfaces lack.
// docs/reference/irt.md describes them. Flags and structures are those of our C library, which has
// Linux's generic values.
#pragma once

#include "irt/interface.h"

// paths.c
irt_function posix_open, posix_stat, posix_stat_file_system, posix_access, posix_change_mode,
    posix_change_times, posix_make_node, posix_make_symlink, posix_read_link, posix_unlink,
    posix_link, posix_rename, posix_change_folder, posix_swap_umask, posix_open_temporary;

// files.c
irt_function posix_read_at, posix_write_at, posix_seek, posix_list, posix_duplicate,
    posix_get_flags, posix_set_flags, posix_allocate, posix_sync_memory, posix_lock_range,
    posix_lock_file;

// channels.c
irt_function posix_make_pipe, posix_make_sockets, posix_send, posix_receive, posix_shut_down,
    posix_count_unread, posix_poll;

// terminal.c
irt_function posix_get_terminal_size, posix_get_terminal_modes, posix_change_terminal;

// signals.c
irt_function posix_watch_flag, posix_interrupt, posix_take_signals, posix_await_signals,
    posix_end_await, posix_end_by_signal, posix_allow_spare_thread, posix_swap_stack_limit;
