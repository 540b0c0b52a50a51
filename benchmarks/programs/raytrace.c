// Scalar floating point: a ray tracer of mirrored spheres, which also calls the maths library.
#include "workload.h"

#include <math.h>

enum {
    SPHERES = 24,
    SIDE = 160,
    BOUNCES = 4
};

struct vector {
    double x, y, z;
};

struct ray {
    struct vector origin, direction;
};

struct sphere {
    struct vector centre;
    double radius, shine;
};

static struct sphere scene[SPHERES];

static struct vector add_scaled(struct vector base, struct vector step, double factor)
{
    return (struct vector){base.x + step.x * factor, base.y + step.y * factor,
                           base.z + step.z * factor};
}

static double dot(struct vector left, struct vector right)
{
    return left.x * right.x + left.y * right.y + left.z * right.z;
}

static struct vector normalise(struct vector vector)
{
    double factor = 1 / sqrt(dot(vector, vector));
    return (struct vector){vector.x * factor, vector.y * factor, vector.z * factor};
}

static const struct sphere *find_nearest(const struct ray *ray, double *distance)
{
    const struct sphere *nearest = NULL;
    *distance = INFINITY;
    for (const struct sphere *sphere = scene; sphere < scene + SPHERES; sphere++) {
        struct vector offset = add_scaled(sphere->centre, ray->origin, -1);
        double along = dot(offset, ray->direction);
        double square = along * along - dot(offset, offset) + sphere->radius * sphere->radius;
        if (square < 0)
            continue;
        double entry = along - sqrt(square);
        if (entry > 1e-6 && entry < *distance) {
            *distance = entry;
            nearest = sphere;
        }
    }
    return nearest;
}

static double trace(struct ray ray, int bounces)
{
    static const struct vector sun = {0.48, 0.8, -0.36};
    double distance, shadow_distance;
    const struct sphere *sphere = find_nearest(&ray, &distance);
    if (!sphere)
        return 0.4 * exp(ray.direction.y);

    struct vector point = add_scaled(ray.origin, ray.direction, distance);
    struct vector normal = normalise(add_scaled(point, sphere->centre, -1));
    struct vector mirrored = add_scaled(ray.direction, normal, -2 * dot(ray.direction, normal));
    double light = 0.1 * (1 + sin(5 * point.x) * cos(5 * point.z));
    if (dot(normal, sun) > 0 && !find_nearest(&(struct ray){point, sun}, &shadow_distance))
        light += dot(normal, sun) + pow(fmax(dot(mirrored, sun), 0), 40 * sphere->shine);
    if (bounces > 0)
        light += sphere->shine * trace((struct ray){point, mirrored}, bounces - 1);
    return light;
}

static double render(void)
{
    double total = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            struct vector pixel = {(double)column / SIDE - 0.5, 0.5 - (double)row / SIDE, 1};
            total += trace((struct ray){{0, 0, -9}, normalise(pixel)}, BOUNCES);
        }
    return total / (SIDE * SIDE);
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("raytrace", rounds);
    uint64_t random = 1;
    double brightness = 0;
    for (int round = 0; round < rounds; round++) {
        for (struct sphere *sphere = scene; sphere < scene + SPHERES; sphere++) {
            sphere->centre.x = 8 * random_fraction(&random) - 4;
            sphere->centre.y = 8 * random_fraction(&random) - 4;
            sphere->centre.z = 4 * random_fraction(&random);
            sphere->radius = 0.5 + random_fraction(&random);
            sphere->shine = 0.2 + 0.6 * random_fraction(&random);
        }
        brightness += render();
    }
    // Few digits: maths libraries, and fused multiply-adds, round the last bits differently.
    printf("%.6f\n", brightness / rounds);
    return 0;
}
