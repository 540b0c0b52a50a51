// Loops that vectorise: a product of doubles, a stencil of floats and a filter of bytes.
#include "workload.h"

#include <string.h>

static void multiply(double *restrict product, const double *left, const double *right, size_t side)
{
    memset(product, 0, side * side * sizeof *product);
    for (size_t row = 0; row < side; row++)
        for (size_t inner = 0; inner < side; inner++)
            for (size_t column = 0; column < side; column++)
                product[row * side + column] +=
                    left[row * side + inner] * right[inner * side + column];
}

static void diffuse(float *next, const float *heat, size_t side)
{
    for (size_t row = 1; row + 1 < side; row++)
        for (size_t cell = row * side + 1; cell < (row + 1) * side - 1; cell++)
            next[cell] =
                0.25f * (heat[cell - 1] + heat[cell + 1] + heat[cell - side] + heat[cell + side]);
}

// Returns the sum of the changes.
static uint32_t sharpen(uint8_t *sharp, const uint8_t *pixels, size_t count)
{
    uint32_t change = 0;
    for (size_t index = 1; index + 1 < count; index++) {
        int value = (6 * pixels[index] - pixels[index - 1] - pixels[index + 1]) >> 2;
        value = value < 0 ? 0 : value > 255 ? 255 : value;
        sharp[index] = (uint8_t)value;
        change += (uint32_t)abs(value - pixels[index]);
    }
    return change;
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("matrix", rounds);
    const size_t largest = 208, cells = largest * largest;
    double *left = allocate(cells * sizeof *left), *right = allocate(cells * sizeof *right);
    double *product = allocate(cells * sizeof *product);
    float *heat = allocate(cells * sizeof *heat), *next = allocate(cells * sizeof *next);
    uint8_t *pixels = allocate(cells), *sharp = allocate(cells);

    uint64_t random = 1, checksum = 0;
    for (int round = 0; round < rounds; round++) {
        size_t side = largest - random_below(&random, 32); // unknown to the compiler
        for (size_t cell = 0; cell < side * side; cell++) {
            // Small integers keep the products exact, fused or not.
            pixels[cell] = sharp[cell] = (uint8_t)random_bits(&random);
            left[cell] = pixels[cell];
            right[cell] = pixels[cell] % 16;
            heat[cell] = next[cell] = pixels[cell];
        }
        multiply(product, left, right, side);
        for (int step = 0; step < 20; step++) {
            diffuse(next, heat, side);
            diffuse(heat, next, side);
        }
        for (int step = 0; step < 5; step++) {
            checksum = fold(checksum, sharpen(sharp, pixels, side * side));
            checksum = fold(checksum, sharpen(pixels, sharp, side * side));
        }
        for (size_t cell = 0; cell < side * side; cell += side + 1)
            checksum = fold(checksum, (uint64_t)product[cell] + (uint64_t)(heat[cell] * 1024));
    }
    printf("%016" PRIx64 "\n", checksum);
    free(left), free(right), free(product), free(heat), free(next), free(pixels), free(sharp);
    return 0;
}
