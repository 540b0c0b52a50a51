// The functions that the ABI has as intrinsics.
#include <math.h>

double sqrt(double value)
{
    return __builtin_sqrt(value);
}

float sqrtf(float value)
{
    return __builtin_sqrtf(value);
}

double fabs(double value)
{
    return __builtin_fabs(value);
}

float fabsf(float value)
{
    return __builtin_fabsf(value);
}
