// Huge pages for the guest memory that is densely used. Ranges are of whole guest pages.
#pragma once

#include <stdint.h>

// For new, anonymous, writable memory that is about to be filled.
void huge_pages_grant(uint32_t first_page, uint32_t count);

// For such memory whose use is not known yet.
void huge_pages_watch(uint32_t first_page, uint32_t count);

// Before memory is unmapped, replaced or made unwritable.
void huge_pages_forget(uint32_t first_page, uint32_t count);
