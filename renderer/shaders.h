// Shaders and programs.
#pragma once

#include "protocol/gl.h"

// How many values glGetUniformfv or glGetUniformiv gives for a location that is valid.
GLsizei uniform_value_count(GLuint program, GLint location);
