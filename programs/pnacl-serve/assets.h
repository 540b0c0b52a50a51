// The files of page/, which are built into the program.
#pragma once

extern const char page_script[]; // all the scripts that stand in for the plug-in, as one
extern const char stage_page[];  // what an element shows
extern const char plain_page[];  // for a module that has no page of its own
extern const char plain_script[];
