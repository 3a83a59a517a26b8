/* Where a polynomial, or the length of a vector of them, rises through a level. */
#include "numerics/crossing.h"
#include "numerics/hermite.h"

enum { MAX_COMPONENTS = 2 };

typedef struct {
    Polynomial component[MAX_COMPONENTS];
    int count; /* 0 for one signed polynomial */
} Signal;

INLINE Signal gather(const double *coefficients, int spacing, int count)
{
    Signal signal = {.count = count};
    for (int i = 0; i < (count ? count : 1); i++)
        for (int j = 0; j <= MAX_DEGREE; j++, coefficients += spacing) signal.component[i].c[j] = *coefficients;
    return signal;
}

INLINE Local signal_at(const Signal *signal, double z)
{
    Local at = local_at(&signal->component[0], MAX_DEGREE, z);
    if (signal->count == 0) return at;
    if (signal->count == 1)
        return (Local){.value = fabs(at.value), .slope = at.value < 0 ? -at.slope : at.slope};
    const Local other = local_at(&signal->component[1], MAX_DEGREE, z);
    const double length = sqrt(at.value * at.value + other.value * other.value);
    return (Local){.value = length, .slope = (at.value * at.slope + other.value * other.slope) / length};
}

/* Newton's method, which bisects whenever it would leave the bracket. */
INLINE double solve(const Signal *signal, double level, double below, double above)
{
    double z = 0.5 * (below + above);
    for (int iteration = 0; iteration < 60; iteration++) {
        const Local at = signal_at(signal, z);
        if (at.value > level)
            above = z;
        else
            below = z;
        const double next = z - (at.value - level) / at.slope;
        const bool inside = next >= below && next <= above;
        if (inside && fabs(next - z) < 1e-6) return next;
        z = inside ? next : 0.5 * (below + above);
    }
    return z;
}

double rising_crossing(const double *coefficients, int spacing, double level, double from, double to)
{
    const Signal signal = gather(coefficients, spacing, 0);
    return solve(&signal, level, from, to);
}

double length_crossing(const double *coefficients, int spacing, int count, double level, double to)
{
    const Signal signal = gather(coefficients, spacing, count);
    return solve(&signal, level, 0, to);
}
