// Answering a call. The driver writes its results to private memory, and only as many bytes as the
// call defines are copied to the sandbox.
#pragma once

#include <stdint.h>

// Empties the reply, and gives it the result of a call that fails.
void reply_begin(uint32_t result);
void reply_result(uint32_t result);

// GL_RESULT_LIMIT bytes for the call's array of this number.
void *reply_space(unsigned number);
void reply_array(unsigned number, int64_t size);
void reply_text(unsigned number, int32_t capacity);
