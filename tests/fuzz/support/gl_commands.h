// What the output of gl_commands.py uses to put a command together. Each returns what it chose.
#pragma once

#include "renderer/context.h"

extern void (*const command_makers[])(void);

uint32_t put_word(uint32_t word);
GLenum put_one_of(const GLenum *values, size_t count);
uint32_t put_number(const char *parameter);
GLfloat put_real(void);
void put_array(const char *parameter, int64_t size);
void put_string(void);
