// What libc++'s atomic.cpp takes from Linux.
#pragma once

enum {
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129
};
