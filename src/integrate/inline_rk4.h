/* Carried RK4, inlined around a force: it turns each angle's sine and cosine along with the angle, in place of
 * evaluating them at every stage.  docs/methods.md derives it. */
#pragma once
#include "base/basics.h"
#include "integrate/inline_force.h"

typedef struct {
    real q[MAX_SIZE + WITH_TIME], sine[MAX_SIZE], cosine[MAX_SIZE];
} Angles;

INLINE void rotate(Angles *to, const Angles *from, int i, real turn, real sine, real cosine)
{
    to->q[i] = from->q[i] + turn;
    to->sine[i] = from->sine[i] * cosine + from->cosine[i] * sine;
    to->cosine[i] = from->cosine[i] * cosine - from->sine[i] * sine;
}

/* First order is enough for a turn of order h^2. */
INLINE void rotate_slightly(Angles *to, const Angles *from, int i, real turn)
{
    to->q[i] = from->q[i] + turn;
    to->sine[i] = from->sine[i] + turn * from->cosine[i];
    to->cosine[i] = from->cosine[i] - turn * from->sine[i];
}

/* The series of these two stop where their error falls to RK4's own.  Damping lets a motion whirl for long,
 * which takes one more term.  So does the whole step, whose error is carried into the next. */
INLINE void rotate_half(Angles *to, const Angles *from, int i, real turn, bool damped)
{
    const real z = turn * turn;
    rotate(to, from, i, turn, turn * (1 - z * (1. / 6)), damped ? 1 + z * (z * (1. / 24) - 0.5) : 1 - z * 0.5);
}

INLINE void rotate_whole(Angles *to, const Angles *from, int i, real turn)
{
    const real z = turn * turn;
    rotate(to, from, i, turn, turn * (1 + z * (z * (1. / 120) - 1. / 6)), 1 + z * (z * (1. / 24) - 0.5));
}

/* One step of RK4.  Time counts in half steps, which turns most multiplications into additions:
 *     x2 = x1 + v              a1 = force(x1) - damping v
 *     x3 = x2 + a1             a2 = force(x2) - damping (v + a1)
 *     x4 = x1 + 2 (v + a2)     a3 = force(x3) - damping (v + a2)
 *                              a4 = force(x4) - damping (v + 2 a3)
 *     new x = x4 + 2/3 (a1 - 2 a2 + a3),    new v = v + (a1 + 2 a2 + 2 a3 + a4) / 3.
 * So x2 and x4 are turns from x1, and the other two positions are corrections of order h^2.  Each phase runs
 * over the whole group, so that the processor always has independent work in view. */
INLINE void carried_step(PositionForce *force, int size, int group, bool damped, const real *const *p,
                         Angles *x1, Coordinates v, const real *half_step)
{
    Angles x2[MAX_GROUP];
    Angles x3[MAX_GROUP];
    Angles x4[MAX_GROUP];
    Coordinates a1;
    Coordinates a2;
    Coordinates a3;
    Coordinates a4;
    Coordinates v3;
    Coordinates sum;
    Coordinates bend;
    EACH(g, WITH_TIME ? group : 0) {
        x2[g].q[size] = x1[g].q[size] + half_step[g];
        x3[g].q[size] = x2[g].q[size];
        x4[g].q[size] = x2[g].q[size] + half_step[g];
    }
    EACH(g, group)
        EACH(i, size) rotate_half(&x2[g], &x1[g], i, v[g][i], damped);
    EACH(g, group) force(p[g], size, x1[g].q, x1[g].sine, x1[g].cosine, a1[g]);
    EACH(g, group) force(p[g], size, x2[g].q, x2[g].sine, x2[g].cosine, a2[g]);
    EACH(g, group)
        EACH(i, size) {
            if (damped) a1[g][i] -= p[g][DAMPING_OF(i)] * v[g][i];
            if (damped) a2[g][i] -= p[g][DAMPING_OF(i)] * (v[g][i] + a1[g][i]);
            v3[g][i] = v[g][i] + a2[g][i];
            rotate_slightly(&x3[g], &x2[g], i, a1[g][i]);
        }
    EACH(g, group) force(p[g], size, x3[g].q, x3[g].sine, x3[g].cosine, a3[g]);
    EACH(g, group)
        EACH(i, size) {
            if (damped) a3[g][i] -= p[g][DAMPING_OF(i)] * v3[g][i];
            const real outer = a1[g][i] + a3[g][i];
            const real middle = a2[g][i] + a2[g][i];
            bend[g][i] = (2. / 3) * (outer - middle);
            sum[g][i] = (outer + middle) + a3[g][i];
            if (damped) sum[g][i] -= p[g][DAMPING_OF(i)] * (v[g][i] + a3[g][i] + a3[g][i]);
        }
    EACH(g, group)
        EACH(i, size) rotate_whole(&x4[g], &x1[g], i, v3[g][i] + v3[g][i]);
    EACH(g, group) force(p[g], size, x4[g].q, x4[g].sine, x4[g].cosine, a4[g]);
    EACH(g, group)
        EACH(i, size) {
            v[g][i] += (1. / 3) * (sum[g][i] + a4[g][i]);
            rotate_slightly(&x1[g], &x4[g], i, bend[g][i]);
        }
}

/* Writes the coefficients, other than the damping, that make the force `factor` times as large.  Returns the
 * radius by which the force then wants its sines and cosines multiplied. */
typedef real Rescaling(const real *coefficient, int size, real factor, real *scaled);

enum { MAX_SHARED_COEFFICIENTS = 32 }; /* a force may have some more for each coordinate */
enum { MAX_COEFFICIENTS = MAX_SHARED_COEFFICIENTS + MAX_SIZE * (DAMPING_STRIDE ? DAMPING_STRIDE : 1) };

/* RK4 that turns each angle's sine and cosine along with it, and takes fresh ones once a call. */
INLINE void inline_carried_rk4(PositionForce *force, Rescaling *rescale, int size, int group, bool damped,
                               Flow *flow, int steps)
{
    assert(flow->now.coefficient.count <= MAX_COEFFICIENTS);
    for (int first = 0; first < flow->now.vectors; first += group) {
        Angles x[MAX_GROUP];
        Coordinates v;
        real half[MAX_GROUP];
        real scaled[MAX_GROUP][MAX_COEFFICIENTS];
        const real *p[MAX_GROUP];
        EACH(g, group) {
            const real *given = vector_in(flow->now.coefficient, first + g);
            half[g] = 0.5 * *vector_in(flow->step, first + g);
            const real radius = rescale(given, size, half[g] * half[g], scaled[g]);
            EACH(i, DAMPING_STRIDE ? size : 1) scaled[g][DAMPING_OF(i)] = half[g] * given[DAMPING_OF(i)];
            p[g] = scaled[g];
            EACH(i, size) {
                x[g].q[i] = vector_in(flow->now.q, first + g)[i];
                v[g][i] = half[g] * vector_in(flow->now.v, first + g)[i];
                sine_cosine(x[g].q[i], &x[g].sine[i], &x[g].cosine[i]);
                x[g].sine[i] *= radius;
                x[g].cosine[i] *= radius;
            }
        }
        for (int step = 0; step < steps; step++) {
            EACH(g, WITH_TIME ? group : 0) x[g].q[size] = time_after(flow, first + g, step);
            carried_step(force, size, group, damped, p, x, v, half);
        }
        EACH(g, group)
            EACH(i, size) {
                real *q_out = vector_in(flow->now.q, first + g);
                real *v_out = vector_in(flow->now.v, first + g);
                const mask moves = half[g] != 0;
                q_out[i] = pick(moves, x[g].q[i], q_out[i]);
                v_out[i] = pick(moves, v[g][i] / half[g], v_out[i]);
            }
    }
}
