/* What stands before a typed model's generated functions.  The program holds this text, with all that it
 * includes; see cmake/Embed.cmake.  source.c first defines the model's sizes, and which kernels it wants. */
#pragma once
#include "expr/vector_operations.h"
#include "integrate/steppers.h"
#include "numerics/jet.h"
#include "typed/module.h"

/* A step is long chains of dependent operations, which GCC interleaves only if asked. */
#ifdef __clang__
#define INTERLEAVED
#else
#define INTERLEAVED __attribute__((optimize("schedule-insns", "sched-pressure")))
#endif

#define APART static __attribute__((noinline))

/* The coefficients, the time, the state, a tangent, and the sine and cosine of each position. */
#define TAPE_PARAMETERS                                                                                    \
    const real *p, real t, const real *q, const real *v, const real *dq, const real *dv, const real *sine, \
        const real *cosine
#define TAPE_ARGUMENTS p, t, q, v, dq, dv, sine, cosine
typedef void TapeFunction(TAPE_PARAMETERS, real *restrict out);

static const Elementary *elementary;
