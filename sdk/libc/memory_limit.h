// How malloc keeps the pages that it holds for later from using up a memory limit.
#pragma once

// The limit in pages of 64 KiB, or the largest value if there is none.
unsigned long __nacl_page_limit(void);

// Unmaps malloc's free pages. Returns whether there were any.
int __malloc_give_back(void);

// For malloc itself. __nacl_mmap has it give its free pages back before it fails.
long __nacl_mmap_once(void *address, unsigned long size, int protection, int flags, int number,
                      long long offset);
