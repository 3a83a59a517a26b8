/* `real` holds one double for each of LANES grid points.  Outside kernel files it is a plain double, so
 * scalar code shares the models' equations.  No other file knows an instruction set. */
#pragma once
#include "lanes/rows.h"
#include <math.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
/* A loop that vanishes when its count is a small constant. */
#ifndef LONGEST_UNROLLED
#define LONGEST_UNROLLED 4
#endif
/* A file whose force takes the cosines of its angles, as well as their sines, defines this as 1. */
#ifndef USES_COSINES
#define USES_COSINES 0
#endif
#define PRAGMA(words) _Pragma(#words)
#define UNROLL(count) PRAGMA(GCC unroll count)
#define EACH(i, count) UNROLL(LONGEST_UNROLLED) for (int i = 0; (i) < (count); (i)++)

/* sin r = r + r^3 (c0 + c1 z + c2 z^2 + ...), with z = r^2.  Minimax on |r| <= pi/2. */
static const double SINE_SERIES[] = {-0.1666666666666581,   0.00833333333326288,     -0.00019841269820094194,
                                     2.755731607700568e-06, -2.5051851496886346e-08, 1.6047301192945672e-10,
                                     -7.364646407318831e-13};

/* For what is done once a point, where libm's sine would cost as much as the rest together.  The terms are
 * paired (Estrin's scheme), so that they need not wait for each other. */
INLINE double quick_sine(double x)
{
    if (!(fabs(x) <= M_PI_2)) return sin(x);
    const double *c = SINE_SERIES;
    const double z = x * x;
    const double z2 = z * z;
    const double low = (c[0] + c[1] * z) + z2 * (c[2] + c[3] * z);
    const double high = (c[4] + c[5] * z) + z2 * c[6];
    return x + x * z * (low + z2 * z2 * high);
}

#ifndef KERNEL_ISA
typedef double real;

INLINE real splat(double x) { return x; }
INLINE real magnitude(real x) { return fabs(x); }
INLINE real larger(real a, real b) { return a > b ? a : b; }
INLINE real smaller(real a, real b) { return a < b ? a : b; }
INLINE real root(real x) { return sqrt(x); }
INLINE real inverse_root(real x) { return 1 / sqrt(x); }
INLINE void sine_cosine(real x, real *sine, real *cosine)
{
    *sine = sin(x);
    *cosine = cos(x);
}

#else
#define KERNEL_NAME(name, isa) name##_##isa
#define KERNEL_FOR(name, isa) KERNEL_NAME(name, isa)
#define KERNEL(name) KERNEL_FOR(name, KERNEL_ISA)

#define LANES KERNEL_LANES
typedef double real __attribute__((vector_size(8 * LANES)));
typedef int64_t mask __attribute__((vector_size(8 * LANES)));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));

INLINE real *vector_in(Rows rows, int vector) { return (real *)rows.data + (ptrdiff_t)vector * rows.count; }
INLINE real splat(double x) { return x - (real){0}; }
INLINE real magnitude(real x) { return (real)((mask)x & INT64_MAX); }
INLINE real pick(mask where, real yes, real no) { return (real)((where & (mask)yes) | (~where & (mask)no)); }

INLINE mask is_nan(real x) { return ~(magnitude(x) <= INFINITY); }

/* larger() and smaller() give b if either is NaN.
 * any() may only skip work whose result pick() would discard, so that no lane affects another. */
#ifdef PENDSWEEP_PORTABLE
INLINE real larger(real a, real b) { return pick(a > b, a, b); }
INLINE real smaller(real a, real b) { return pick(a < b, a, b); }
INLINE real root(real x) { return (real){sqrt(x[0]), sqrt(x[1])}; }
INLINE unsigned lanes_in(mask where) { return (unsigned)((where[0] & 1) | (where[1] & 2)); }
#else
#if LANES == 2
#include <emmintrin.h> /* far quicker to compile */
#else
#include <immintrin.h>
#endif
#if LANES == 8
#define INTRINSIC(name) _mm512_##name##_pd
INLINE unsigned lanes_in(mask where) { return _mm512_movepi64_mask((__m512i)where); }
#elif LANES == 4
#define INTRINSIC(name) _mm256_##name##_pd
INLINE unsigned lanes_in(mask where) { return (unsigned)_mm256_movemask_pd((real)where); }
#else
#define INTRINSIC(name) _mm_##name##_pd
INLINE unsigned lanes_in(mask where) { return (unsigned)_mm_movemask_pd((real)where); }
#endif
INLINE real larger(real a, real b) { return INTRINSIC(max)(a, b); }
INLINE real smaller(real a, real b) { return INTRINSIC(min)(a, b); }
INLINE real root(real x) { return INTRINSIC(sqrt)(x); }
#endif

INLINE bool any(mask where) { return lanes_in(where); }

INLINE real inverse_root(real x)
{
#if LANES == 8
    /* A 14-bit estimate and a fourth-order correction cost a third of a root and a division. */
    const real y = _mm512_rsqrt14_pd(x);
    const real e = 1 - x * y * y;
    return y + y * e * (0.5 + e * (0.375 + e * 0.3125));
#else
    return 1 / root(x);
#endif
}

INLINE void two_inverse_roots(real x, real y, real inverse[2])
{
#if LANES == 8
    inverse[0] = inverse_root(x);
    inverse[1] = inverse_root(y);
#else
    /* Roots and divisions queue for one unit, so the two share a division. */
    const real of_product = 1 / (root(x) * root(y));
    inverse[0] = of_product * root(y);
    inverse[1] = of_product * root(x);
#endif
}

#if LANES == 8 && USES_COSINES
/* x = k pi/8 + r.  Two registers hold the sines of all k pi/8, so the series for r are short.  That saves a
 * fifth of the work for a sine and a cosine, but not for a sine alone. */
INLINE void sine_cosine_to(bool low_precision, real x, real *sine, real *cosine)
{
    const double a = 0.3826834323650898;
    const double b = 0.7071067811865476;
    const double c = 0.9238795325112867;
    const real sines = {0, a, b, c, 1, c, b, a};
    const real cosines = {1, c, b, a, 0, -a, -b, -c};
    const double rounder = 0x1.8p52;
    const real k = x * (8 * M_1_PI) + rounder;
    const real r = x - (k - rounder) * (M_PI / 8);
    const real z = r * r;
    real odd = -0.16666666666666624 +
               z * (0.008333333332974402 + z * (-0.0001984126518697024 + z * 2.753800517575856e-06));
    real even = -0.4999999999999952 +
                z * (0.04166666666271876 + z * (-0.0013888883769573482 + z * 2.4780343161302735e-05));
    if (low_precision) {
        odd = -0.16666662980795416 + z * 0.008325685954723971;
        even = -0.499999111684 + z * 0.041592173631;
    }
    const real sine_r = r + r * z * odd;
    const real cosine_r_less_one = z * even;
    const real sine_k = _mm512_permutex2var_pd(sines, (__m512i)k, 0 - sines);
    const real cosine_k = _mm512_permutex2var_pd(cosines, (__m512i)k, 0 - cosines);
    *sine = (sine_k + sine_k * cosine_r_less_one) + cosine_k * sine_r;
    *cosine = (cosine_k + cosine_k * cosine_r_less_one) - sine_k * sine_r;
}
#else
/* Minimax on |r| <= pi/2 after writing x = k pi + r.  -ffast-math would cancel the rounding trick.
 * The polynomials of low precision are good to 5e-9. */
INLINE void sine_cosine_to(bool low_precision, real x, real *sine, real *cosine)
{
    const double rounder = 0x1.8p52;
    const real k = x * M_1_PI + rounder;
    const real r = x - (k - rounder) * M_PI;
    const real z = r * r;
    const bits sign = (bits)k << 63;
    real s = SINE_SERIES[5] + z * SINE_SERIES[6];
    s = SINE_SERIES[3] + z * (SINE_SERIES[4] + z * s);
    s = SINE_SERIES[0] + z * (SINE_SERIES[1] + z * (SINE_SERIES[2] + z * s));
    real c = 2.087656774083743e-09 + z * (-1.1463039364979792e-11 + z * 4.610294119093027e-14);
    c = -0.0013888888888785652 + z * (2.4801587279148972e-05 + z * (-2.755731652522362e-07 + z * c));
    c = -0.49999999999999983 + z * (0.04166666666666437 + z * c);
    if (low_precision) {
        s = -0.166666570955 + z * (0.00833301726576 + z * (-0.00019806613315 + z * 2.60005055061e-06));
        c = -0.499999995495 +
            z * (0.0416666407258 + z * (-0.00138884034765 + z * (2.47618845183e-05 + z * -2.60770732384e-07)));
    }
    *sine = (real)((bits)(r + r * z * s) ^ sign);
    *cosine = (real)((bits)(1 + z * c) ^ sign);
}
#endif

INLINE void sine_cosine(real x, real *sine, real *cosine) { sine_cosine_to(false, x, sine, cosine); }
#endif
