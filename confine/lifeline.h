// A lifeline ties a confined process to its parent. It is a pipe that nobody writes to: the parent
// keeps the write end, and the child holds the read end. When the parent dies the write end closes,
// and the kernel kills the child, whatever that is doing. No filter lets a child close its end or
// disarm it. PR_SET_PDEATHSIG would not do, as it fires when the parent's thread ends.
#pragma once

#include "base/error.h"

// For the child, before its filter goes on. It fails if the parent has gone already.
bool lifeline_hold(int read_end, struct error *error);
