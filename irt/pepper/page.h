// Input from a page, which takes the place of the lines that input.h reads.
#pragma once

// Starts the thread that reads the page's packets.
void page_start(void);

// Tells the page that the module can take messages.
void page_announce(void);

// Says on the page's console that the module did not get this interface. With the lock.
void page_report_missing(const char *name);
