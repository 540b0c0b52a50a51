// What the compiler calls to multiply and divide complex numbers. C's Annex G asks that an infinite
// result stay infinite where the textbook formulas give NaN.
#include <complex.h>
#include <math.h>
#include <stdbool.h>

double complex __muldc3(double a, double b, double c, double d);
double complex __divdc3(double a, double b, double c, double d);
float complex __mulsc3(float a, float b, float c, float d);
float complex __divsc3(float a, float b, float c, float d);

static bool is_lost(double complex value)
{
    return isnan(creal(value)) && isnan(cimag(value));
}

static bool is_infinite(double real, double imaginary)
{
    return isinf(real) || isinf(imaginary);
}

// Keeps only the direction of an infinite number, and takes NaN as zero.
static double complex direction(double real, double imaginary)
{
    if (is_infinite(real, imaginary))
        return CMPLX(copysign(isinf(real), real), copysign(isinf(imaginary), imaginary));
    return CMPLX(isnan(real) ? 0 : real, isnan(imaginary) ? 0 : imaginary);
}

static double complex multiply(double complex left, double complex right)
{
    double a = creal(left), b = cimag(left), c = creal(right), d = cimag(right);
    return CMPLX(a * c - b * d, a * d + b * c);
}

static double complex scale(double complex value, double factor)
{
    return CMPLX(creal(value) * factor, cimag(value) * factor);
}

double complex __muldc3(double a, double b, double c, double d)
{
    double complex product = multiply(CMPLX(a, b), CMPLX(c, d));
    if (is_lost(product) && (is_infinite(a, b) || is_infinite(c, d) || is_infinite(a * c, b * d) ||
                             is_infinite(a * d, b * c)))
        return scale(multiply(direction(a, b), direction(c, d)), INFINITY);
    return product;
}

enum {
    MIDDLE = 510 // a number near 2 to this power can be squared, and leaves most room below it
};

static int excess_exponent(double real, double imaginary)
{
    double largest = fmax(fabs(real), fabs(imaginary));
    return (isfinite(largest) && largest != 0 ? ilogb(largest) : 0) - MIDDLE;
}

double complex __divdc3(double a, double b, double c, double d)
{
    int above = excess_exponent(a, b), below = excess_exponent(c, d);
    double real = scalbn(c, -below), imaginary = scalbn(d, -below);
    double square = scalbn(real * real + imaginary * imaginary, -2 * MIDDLE);
    double complex product =
        multiply(CMPLX(scalbn(a, -above), scalbn(b, -above)), CMPLX(real, -imaginary));
    int exponent = above - below - 2 * MIDDLE;
    double complex quotient =
        CMPLX(scalbn(creal(product) / square, exponent), scalbn(cimag(product) / square, exponent));
    if (!is_lost(quotient))
        return quotient;
    if (square == 0)
        return scale(CMPLX(a, b), copysign(INFINITY, c));
    if (is_infinite(a, b) && isfinite(c) && isfinite(d))
        return scale(multiply(direction(a, b), CMPLX(c, -d)), INFINITY);
    if (is_infinite(c, d) && isfinite(a) && isfinite(b))
        return scale(multiply(CMPLX(a, b), direction(c, -d)), 0);
    return quotient;
}

float complex __mulsc3(float a, float b, float c, float d)
{
    return (float complex)__muldc3(a, b, c, d);
}

float complex __divsc3(float a, float b, float c, float d)
{
    return (float complex)__divdc3(a, b, c, d);
}
