// Each draw is a square of a few pixels, with a uniform of its own. So the driver has as little to
// do for a call as it ever has, and the cost of passing the call on shows as much as it can.
#include "benchmarks/draws/scene.h"

#include <GLES2/gl2.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DRAWS_PER_SIDE 100
#define FRAMES 100

static GLint place;

static void attach(GLuint program, GLenum type, const char *source)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void fill_buffer(GLenum target, GLsizeiptr size, const void *data)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, data, GL_STATIC_DRAW);
}

void scene_prepare(void)
{
    static const GLfloat corners[] = {0, 0, 0.01F, 0, 0, 0.01F, 0.01F, 0.01F};
    static const GLushort indices[] = {0, 1, 2, 2, 1, 3};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER,
           "attribute vec2 corner; uniform vec4 place; varying vec4 colour; void main() {"
           "gl_Position = vec4(corner + place.xy, 0, 1); colour = abs(place); }");
    attach(program, GL_FRAGMENT_SHADER,
           "varying highp vec4 colour; void main() { gl_FragColor = colour; }");
    glBindAttribLocation(program, 0, "corner");
    glLinkProgram(program);
    glUseProgram(program);
    place = glGetUniformLocation(program, "place");
    fill_buffer(GL_ARRAY_BUFFER, sizeof corners, corners);
    fill_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
}

static int compare(const void *first, const void *second)
{
    double difference = *(const double *)first - *(const double *)second;
    return difference < 0 ? -1 : difference > 0;
}

static void report(double *times)
{
    static uint32_t pixels[SCENE_WIDTH * SCENE_HEIGHT];
    uint32_t checksum = 0;
    glReadPixels(0, 0, SCENE_WIDTH, SCENE_HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (size_t index = 0; index < sizeof pixels / sizeof *pixels; index++)
        checksum = checksum * 31 + pixels[index];
    for (int frame = 0; frame < FRAMES; frame++)
        times[frame] = times[frame + 1] - times[frame];
    qsort(times, FRAMES, sizeof *times, compare);
    if (glGetError() != GL_NO_ERROR)
        abort();
    fprintf(stderr, "%.9f %u\n", times[FRAMES / 2], checksum);
}

bool scene_draw(void)
{
    static double times[FRAMES + 1];
    static int frame;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    times[frame] = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    if (frame++ == FRAMES) {
        report(times);
        return false;
    }
    glClear(GL_COLOR_BUFFER_BIT);
    for (int row = 0; row < DRAWS_PER_SIDE; row++) {
        for (int column = 0; column < DRAWS_PER_SIDE; column++) {
            glUniform4f(place, (float)column * 2 / DRAWS_PER_SIDE - 1,
                        (float)row * 2 / DRAWS_PER_SIDE - 1, (float)frame / FRAMES, 1);
            glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, NULL);
        }
    }
    return true;
}
