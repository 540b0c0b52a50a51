#include "irt/posix/functions.h"

// A published table never changes: a new function needs a new version.
// clang-format off
static irt_function *const functions[] = {
    posix_open, posix_stat, posix_stat_file_system, posix_access, posix_change_mode,
    posix_change_times, posix_make_node, posix_make_symlink, posix_read_link, posix_unlink,
    posix_link, posix_rename, posix_change_folder, posix_swap_umask, posix_open_temporary,

    posix_read_at, posix_write_at, posix_seek, posix_list, posix_duplicate, posix_get_flags,
    posix_set_flags, posix_allocate, posix_sync_memory, posix_lock_range, posix_lock_file,

    posix_make_pipe, posix_make_sockets, posix_send, posix_receive, posix_shut_down,
    posix_count_unread, posix_poll,

    posix_get_terminal_size, posix_get_terminal_modes, posix_change_terminal,

    posix_watch_flag, posix_interrupt, posix_take_signals, posix_await_signals, posix_end_await,
    posix_end_by_signal, posix_allow_spare_thread, posix_swap_stack_limit,
};
// clang-format on

const struct irt_interface irt_posix[] = {
    {"pnacl-irt-posix-0.1", functions, COUNT_OF(functions)},
    {0},
};
