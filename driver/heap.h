// The heap of a link.
#pragma once

#include <stddef.h>

// Makes ready about this much more memory for malloc to hand out. It is only a hint.
void prepare_heap(size_t size);
