/* QR steps with Wilkinson's shift, each of which chases a bulge down the diagonal by plane rotations. */
#include "numerics/tridiagonal.h"
#include "base/basics.h"
#include <float.h>

enum { MOST_STEPS_A_VALUE = 40 };

typedef struct {
    int size;
    double *diagonal, *beside, *vectors;
} Problem;

static void rotate_vectors(Problem problem, int i, double cosine, double sine)
{
    double *upper = problem.vectors + (long)i * problem.size;
    double *lower = upper + problem.size;
#pragma omp simd
    for (int k = 0; k < problem.size; k++) {
        const double old = upper[k];
        upper[k] = cosine * old + sine * lower[k];
        lower[k] = cosine * lower[k] - sine * old;
    }
}

/* On the rows from `first` to `last`, which no zero divides. */
static void take_step(Problem problem, int first, int last)
{
    double *d = problem.diagonal;
    double *e = problem.beside;
    const double half_gap = (d[last - 1] - d[last]) / 2;
    const double far = half_gap + copysign(hypot(half_gap, e[last - 1]), half_gap);
    const double shift = d[last] - e[last - 1] * (e[last - 1] / far);
    double kept = d[first] - shift;
    double bulge = e[first];
    for (int i = first; i < last; i++) {
        const double length = hypot(kept, bulge);
        const double cosine = length > 0 ? kept / length : 1;
        const double sine = length > 0 ? bulge / length : 0;
        if (i > first) e[i - 1] = length;
        const double twist = sine * (d[i + 1] - d[i]) + 2 * cosine * e[i];
        d[i] += sine * twist;
        d[i + 1] -= sine * twist;
        e[i] = cosine * twist - e[i];
        kept = e[i];
        bulge = sine * e[i + 1];
        e[i + 1] *= cosine;
        rotate_vectors(problem, i, cosine, sine);
    }
}

static void swap(double *a, double *b)
{
    const double old = *a;
    *a = *b;
    *b = old;
}

static void sort_rising(Problem problem)
{
    const long n = problem.size;
    for (int i = 0; i < n; i++) {
        int lowest = i;
        for (int j = i + 1; j < n; j++)
            if (problem.diagonal[j] < problem.diagonal[lowest]) lowest = j;
        swap(&problem.diagonal[i], &problem.diagonal[lowest]);
        for (int k = 0; k < n; k++) swap(&problem.vectors[i * n + k], &problem.vectors[lowest * n + k]);
    }
}

bool tridiagonal_eigenproblem(int size, double *diagonal, double *beside, double *vectors)
{
    const Problem problem = {.size = size, .diagonal = diagonal, .beside = beside, .vectors = vectors};
    for (int i = 0; i < size * size; i++) vectors[i] = i % (size + 1) == 0;
    beside[size - 1] = 0;
    int steps = 0;
    for (int last = size - 1; last > 0;) {
        int first = last;
        while (first > 0 && !(fabs(beside[first - 1]) <=
                              DBL_EPSILON / 4 * (fabs(diagonal[first - 1]) + fabs(diagonal[first]))))
            first--;
        if (first > 0) beside[first - 1] = 0;
        if (first == last)
            last--;
        else if (steps++ < MOST_STEPS_A_VALUE * size)
            take_step(problem, first, last);
        else
            return false;
    }
    sort_rising(problem);
    return true;
}
