/* The model of two laws side by side; two_laws_kernel.c has its equations. */
#include "system/two_laws.h"
#include "base/basics.h"

static Scales scales(const System *system, const Point *point)
{
    const System *half = ((const TwoLaws *)system)->half;
    const int n = half->size;
    double start[2 * MAX_BODIES];
    copy_numbers(start, point->start, n);
    copy_numbers(start + n, point->start + system->size, n);
    Point one = *point;
    one.start = start;
    Scales both = half->model->scales(&half[0], &one);
    const Scales other = half->model->scales(&half[1], &one);
    both.sharpness = MAX(both.sharpness, other.sharpness);
    both.amplitude = MAX(both.amplitude, other.amplitude);
    both.has_harmonics |= other.has_harmonics;
    return both;
}

DECLARE_KERNELS(ModelKernels, two_laws_kernels);

static const Model two_laws_model = {.scales = scales, .kernels = KERNELS(two_laws_kernels)};

void two_laws_create(TwoLaws *laws, const System *own, int other_law, Arena *arena)
{
    assert(own->size <= MAX_BODIES && !own->first_order);
    *laws = (TwoLaws){.both = *own, .half = {*own, *own}};
    laws->half[1].law = other_law;
    laws->both.model = &two_laws_model;
    laws->both.size *= 2;
    laws->both.coefficients *= 2; /* so that the second half finds its dampings where any system does */
    mark_all_as_angles(&laws->both, arena);
}

Point two_laws_point(const TwoLaws *laws, const Point *point, Arena *arena)
{
    const ptrdiff_t n = laws->half->size;
    const ptrdiff_t coefficients = laws->half->coefficients;
    Point both = *point;
    both.coefficient = TAKE(arena, double, 2 * coefficients + 8 * n);
    if (!both.coefficient) return both;
    both.start = both.coefficient + 2 * coefficients;
    both.end = both.start + 4 * n;
    for (int half = 0; half < 2; half++) {
        copy_numbers(both.coefficient + half * coefficients, point->coefficient, (int)coefficients);
        copy_numbers(both.start + half * n, point->start, (int)n);
        copy_numbers(both.start + (2 + half) * n, point->start + n, (int)n);
    }
    return both;
}
