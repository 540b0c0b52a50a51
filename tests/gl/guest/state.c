// Shaders, uniforms and the fixed state.
#include "module.h"

static GLint compiles(const char *source)
{
    GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
    GLint status;
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &status);
    return status;
}

CASE(the_language_is_chromes)
{
    CHECK(compiles("// first\r\n # version 100\r\nvoid main() {}"));
    CHECK(!compiles("#version 300 es\nvoid main() {}"));
    CHECK(compiles("precision lowp float; float lowpass, mediump_; void main() {}"));

    // With 16 bits, 4097 would be 4096.
    GLuint program = use_fragment("#extension GL_OES_standard_derivatives : require\n"
                                  "uniform lowp float a, b;",
                                  "gl_FragColor = vec4(a + 1.0 - b, dFdx(gl_FragCoord.x), 1, 1)");
    glUniform1f(glGetUniformLocation(program, "a"), 4097);
    glUniform1f(glGetUniformLocation(program, "b"), 4097);
    draw_square();
    EQUAL(pixel(0, 0), WHITE);
}

CASE(globals_can_start_from_uniforms)
{
    GLuint program = use_fragment("uniform float one; const float zero = 0.0; // a = b;\n"
                                  "#define SUM(a, b) (a + \\\n b)\n"
                                  "float plain, two = SUM(one, one) /* ; */, red = two - one;\n"
                                  "float halved(float x) { float y = x / 2.0; return y; }\n"
                                  "#ifdef ABSENT\nfloat absent = one;\n#endif\n"
                                  "struct pair { float a, b; } both = pair(zero, red);\n",
                                  "gl_FragColor = vec4(red, both.a, both.b, halved(two))");
    glUniform1f(glGetUniformLocation(program, "one"), 1);
    draw_square();
    EQUAL(pixel(0, 0), RED | BLUE);
    CHECK(compiles("#version 100\nuniform lowp float a; lowp float b = a; void main() {} // end"));
    CHECK(!compiles("uniform lowp float a; const lowp float b = a; void main() {}"));
    CHECK(!compiles("uniform lowp float a; lowp float b = a + c; void main() {}"));
}

CASE(shaders_have_the_extensions_that_are_listed)
{
    const char *listed = (const char *)glGetString(GL_EXTENSIONS);
    CHECK(compiles("#extension GL_EXT_frag_depth : require\n"
                   "void main() { gl_FragDepthEXT = 0.5; }"));
    EQUAL(compiles("#extension GL_EXT_shader_texture_lod : require\nvoid main() {}"),
          strstr(listed, "GL_EXT_shader_texture_lod") != NULL);
}

CASE(sources_and_logs)
{
    const char *parts[] = {"lowp int a;\nignored", "\nvoid main() { b; }"};
    char text[256];
    GLsizei length;
    GLuint shader = glCreateShader(GL_VERTEX_SHADER), program = glCreateProgram(), attached[3];
    glShaderSource(shader, 2, parts, (const GLint[]){12, -1});
    glCompileShader(shader);
    glGetShaderSource(shader, INT32_MAX, &length, text);
    CHECK(strcmp(text, "lowp int a;\n\nvoid main() { b; }") == 0 && length == 31);
    glGetShaderSource(shader, 5, NULL, memset(text, '-', 6));
    CHECK(memcmp(text, "lowp\0-", 6) == 0);
    glGetShaderInfoLog(shader, sizeof text, NULL, text);
    CHECK(strstr(text, "0:3(")); // the line

    glAttachShader(program, shader);
    glGetAttachedShaders(program, 3, &length, attached);
    CHECK(length == 1 && attached[0] == shader);
    glLinkProgram(program);
    glGetProgramInfoLog(program, sizeof text, &length, text);
    CHECK(length > 0 && length == (GLsizei)strlen(text));
    RAISES(GL_INVALID_OPERATION, glUseProgram(program));
    RAISES(GL_INVALID_OPERATION, glLinkProgram(shader));
    RAISES(GL_INVALID_VALUE, EQUAL(glGetUniformLocation(999, "a"), -1));
    RAISES(GL_INVALID_ENUM, glShaderBinary(1, &shader, 1, text, 1));
    glDeleteShader(shader);
    CHECK(glIsShader(shader));
    glDetachShader(program, shader);
    CHECK(!glIsShader(shader) && glIsProgram(program));
    glDeleteProgram(program);
    CHECK(!glIsProgram(program));
    glReleaseShaderCompiler();
    CHECK(compiles("void main() { gl_FragColor = vec4(sin(1.0)); }"));
}

static GLuint program;

static GLint at(const char *name)
{
    return glGetUniformLocation(program, name);
}

// Whether it is 1, 2, 3 and so on, and no more is written. It is then made zero.
static bool counts_to(const char *name, int count)
{
    GLfloat floats[17] = {0};
    GLint integers[17] = {0};
    glGetUniformfv(program, at(name), floats);
    glGetUniformiv(program, at(name), integers);
    for (int index = 0; index < 17; index++)
        if (floats[index] != (float)integers[index] ||
            integers[index] != (index < count ? index + 1 : 0))
            return false;
    glLinkProgram(program);
    return true;
}

CASE(uniforms)
{
    const GLfloat floats[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    const GLint integers[] = {1, 2, 3, 4};
    program = use_fragment(
        "uniform float f1; uniform vec2 f2; uniform vec3 f3; uniform vec4 f4[2];"
        "uniform int i1; uniform ivec2 i2; uniform ivec3 i3; uniform ivec4 i4;"
        "uniform mat2 m2; uniform mat3 m3; uniform mat4 m4;",
        "gl_FragColor = m4 * f4[1] + vec4(m3 * f3, f1) + vec4(m2 * f2, i2) + vec4(i3, i1) +"
        "vec4(i4) + value");
    CHECK((glUniform1f(at("f1"), 1), counts_to("f1", 1)));
    CHECK((glUniform2f(at("f2"), 1, 2), counts_to("f2", 2)));
    CHECK((glUniform3f(at("f3"), 1, 2, 3), counts_to("f3", 3)));
    CHECK((glUniform4f(at("f4[1]"), 1, 2, 3, 4), counts_to("f4[1]", 4)));
    CHECK((glUniform1i(at("i1"), 1), counts_to("i1", 1)));
    CHECK((glUniform2i(at("i2"), 1, 2), counts_to("i2", 2)));
    CHECK((glUniform3i(at("i3"), 1, 2, 3), counts_to("i3", 3)));
    CHECK((glUniform4i(at("i4"), 1, 2, 3, 4), counts_to("i4", 4)));
    CHECK((glUniform1fv(at("f1"), 1, floats), counts_to("f1", 1)));
    CHECK((glUniform2fv(at("f2"), 1, floats), counts_to("f2", 2)));
    CHECK((glUniform3fv(at("f3"), 1, floats), counts_to("f3", 3)));
    CHECK((glUniform4fv(at("f4"), 2, floats), counts_to("f4", 4)));
    CHECK((glUniform1iv(at("i1"), 1, integers), counts_to("i1", 1)));
    CHECK((glUniform2iv(at("i2"), 1, integers), counts_to("i2", 2)));
    CHECK((glUniform3iv(at("i3"), 1, integers), counts_to("i3", 3)));
    CHECK((glUniform4iv(at("i4"), 1, integers), counts_to("i4", 4)));
    CHECK((glUniformMatrix2fv(at("m2"), 1, GL_FALSE, floats), counts_to("m2", 4)));
    CHECK((glUniformMatrix3fv(at("m3"), 1, GL_FALSE, floats), counts_to("m3", 9)));
    CHECK((glUniformMatrix4fv(at("m4"), 1, GL_FALSE, floats), counts_to("m4", 16)));
    RAISES(GL_INVALID_VALUE, glUniformMatrix2fv(at("m2"), 1, GL_TRUE, floats));
    RAISES(GL_INVALID_VALUE, glUniform4fv(at("f4"), -1, floats));
    RAISES(GL_OUT_OF_MEMORY, glUniform4fv(at("f4"), INT32_MAX, floats));
}

CASE(describing_a_program)
{
    char name[16];
    GLint size, is_valid;
    GLenum type;
    program = use_program("attribute mat3 extra; uniform vec4 list[3]; void main() {"
                          "gl_Position = list[2] + vec4(extra[2], 1); }",
                          "void main() {}");
    glGetActiveAttrib(program, 0, sizeof name, NULL, &size, &type, name);
    CHECK(strcmp(name, "extra") == 0 && size == 1 && type == GL_FLOAT_MAT3);
    glGetActiveUniform(program, 0, sizeof name, NULL, &size, &type, name);
    CHECK(strcmp(name, "list[0]") == 0 && size == 3 && type == GL_FLOAT_VEC4);
    RAISES(GL_INVALID_VALUE, glGetActiveUniform(program, 1, sizeof name, NULL, &size, &type, name));
    EQUAL(size, 3); // a call that fails writes nothing
    CHECK(glGetAttribLocation(program, "extra") == 1 && glGetAttribLocation(program, "x") == -1);
    glValidateProgram(program);
    glGetProgramiv(program, GL_VALIDATE_STATUS, &is_valid);
    CHECK(is_valid);
    glEnableVertexAttribArray(3); // the matrix's last column
    RAISES(GL_INVALID_OPERATION, glDrawArrays(GL_POINTS, 0, 1));
    GLint range[2], bits;
    glGetShaderPrecisionFormat(GL_FRAGMENT_SHADER, GL_HIGH_FLOAT, range, &bits);
    CHECK(range[1] == 127 && bits == 23);
}

static GLfloat real(GLenum property, int index)
{
    GLfloat values[4];
    glGetFloatv(property, values);
    return values[index];
}

#define SETS(call, property, value) (call, EQUAL(integer(property), value))
#define SETS_REAL(call, property, index, value) (call, CHECK(real(property, index) == (value)))

CASE(fixed_state)
{
    SETS(glActiveTexture(GL_TEXTURE3), GL_ACTIVE_TEXTURE, GL_TEXTURE3);
    SETS(glBlendEquation(GL_MAX_EXT), GL_BLEND_EQUATION_RGB, GL_MAX_EXT);
    SETS(glBlendEquationSeparate(GL_FUNC_ADD, GL_MIN_EXT), GL_BLEND_EQUATION_ALPHA, GL_MIN_EXT);
    SETS(glBlendFunc(GL_ONE, GL_SRC_COLOR), GL_BLEND_DST_RGB, GL_SRC_COLOR);
    SETS(glBlendFuncSeparate(GL_ONE, GL_ONE, GL_ZERO, GL_ONE), GL_BLEND_SRC_ALPHA, GL_ZERO);
    SETS(glClearStencil(7), GL_STENCIL_CLEAR_VALUE, 7);
    SETS(glCullFace(GL_FRONT), GL_CULL_FACE_MODE, GL_FRONT);
    SETS(glDepthFunc(GL_GEQUAL), GL_DEPTH_FUNC, GL_GEQUAL);
    SETS(glDepthMask(GL_FALSE), GL_DEPTH_WRITEMASK, GL_FALSE);
    SETS(glFrontFace(GL_CW), GL_FRONT_FACE, GL_CW);
    SETS(glHint(GL_GENERATE_MIPMAP_HINT, GL_NICEST), GL_GENERATE_MIPMAP_HINT, GL_NICEST);
    SETS(glSampleCoverage(0.5F, GL_TRUE), GL_SAMPLE_COVERAGE_INVERT, GL_TRUE);
    SETS(glStencilFunc(GL_LESS, 3, 15), GL_STENCIL_REF, 3);
    SETS(glStencilFuncSeparate(GL_BACK, GL_LESS, 4, 31), GL_STENCIL_BACK_VALUE_MASK, 31);
    SETS(glStencilMask(5), GL_STENCIL_WRITEMASK, 5);
    SETS(glStencilMaskSeparate(GL_BACK, 6), GL_STENCIL_BACK_WRITEMASK, 6);
    SETS(glStencilOp(GL_KEEP, GL_INCR, GL_KEEP), GL_STENCIL_PASS_DEPTH_FAIL, GL_INCR);
    SETS(glStencilOpSeparate(GL_BACK, GL_DECR, GL_KEEP, GL_KEEP), GL_STENCIL_BACK_FAIL, GL_DECR);
    SETS_REAL(glBlendColor(0, 0, 0, 0.25F), GL_BLEND_COLOR, 3, 0.25F);
    SETS_REAL(glClearDepthf(0.5F), GL_DEPTH_CLEAR_VALUE, 0, 0.5F);
    SETS_REAL(glDepthRangef(0, 0.75F), GL_DEPTH_RANGE, 1, 0.75F);
    SETS_REAL(glLineWidth(2), GL_LINE_WIDTH, 0, 2);
    SETS_REAL(glPolygonOffset(1, 3), GL_POLYGON_OFFSET_UNITS, 0, 3);
    SETS_REAL(glViewport(1, 2, 3, 4), GL_VIEWPORT, 3, 4);
    SETS_REAL(glFlush(), GL_MAX_VERTEX_ATTRIBS, 0, 16);

    GLint wrap;
    GLfloat anisotropy;
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, 2);
    glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, &(GLint){GL_MIRRORED_REPEAT});
    glGetTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, &anisotropy);
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, &wrap);
    CHECK(anisotropy == 2 && wrap == GL_MIRRORED_REPEAT);
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, &(GLfloat){GL_CLAMP_TO_EDGE});
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, &wrap);
    EQUAL(wrap, GL_CLAMP_TO_EDGE);
}

CASE(only_es_2_is_offered)
{
    const GLenum rasterizer_discard = 0x8C89, uniform_buffer = 0x8A11;
    const char *extensions = (const char *)glGetString(GL_EXTENSIONS);
    CHECK(strstr((const char *)glGetString(GL_VERSION), "OpenGL ES 2.0 "));
    CHECK(strstr(extensions, "GL_ANGLE_instanced_arrays ") &&
          strstr(extensions, "ETC1_RGB8_texture "));
    CHECK(!strstr(extensions, "texture_3D"));
    RAISES(GL_INVALID_ENUM, CHECK(!glGetString(0)));
    RAISES(GL_INVALID_ENUM, glEnable(rasterizer_discard));
    RAISES(GL_INVALID_ENUM, glBindBuffer(uniform_buffer, 1));
    RAISES(GL_INVALID_ENUM, glPixelStorei(GL_UNPACK_ROW_LENGTH_EXT, 4));
    RAISES(GL_INVALID_ENUM, EQUAL(integer(GL_MAX_3D_TEXTURE_SIZE_OES), -1));
    RAISES(GL_INVALID_OPERATION, glBindFramebuffer(GL_FRAMEBUFFER, 1 << 20));
    CHECK(glEnableFeatureCHROMIUM("pepper3d_support_fixed_attribs"));
    CHECK(!glEnableFeatureCHROMIUM("another"));

    glBindTexture(GL_TEXTURE_2D, 1); // binding a name makes it, so it is not given out
    EQUAL(new_texture(), 2);
}
