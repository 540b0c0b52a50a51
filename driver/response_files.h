#pragma once

#include "base/memory.h"

typedef ARRAY(const char *) word_list;

// Appends a word of a command line. For @FILE it appends the words in that file instead.
bool append_expanded(word_list *words, const char *word, struct error *error);
