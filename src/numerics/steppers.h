/* Steppers that a model's kernel file inlines around its force.  That file first defines MAX_SIZE, the most
 * coordinates it passes, and MAX_GROUP, the most vectors that it has stepped side by side. */
#pragma once
#include "lanes/real.h"
#include "numerics/flow.h"

/* A force that depends on position alone.  A sine or cosine that it ignores is optimised away. */
typedef void PositionForce(const real *coefficient, int size, const real *q, const real *sine,
                           const real *cosine, real *force);

typedef real Coordinates[MAX_GROUP][MAX_SIZE];

INLINE void load_group(Rows rows, int first, int group, int size, Coordinates to)
{
    EACH(g, group)
        EACH(i, size) to[g][i] = vector_in(rows, first + g)[i];
}

INLINE void store_group(Rows rows, int first, int group, int size, Coordinates from)
{
    EACH(g, group)
        EACH(i, size) vector_in(rows, first + g)[i] = from[g][i];
}

/* The weights are those of weigh_stages() in flow_kernel.c. */
INLINE void inline_split(PositionForce *force, int size, int group, Flow *flow, int steps)
{
    const int stages = flow->method->stages;
    const bool ends_with_kick = flow->weights.kick[0] != 0;
    for (int first = 0; first < flow->vectors; first += group) {
        Coordinates q, v, f, sine, cosine;
        const real *weight[MAX_GROUP], *coefficient[MAX_GROUP];
        EACH(g, group) {
            weight[g] = vector_in(flow->stages, first + g);
            coefficient[g] = vector_in(flow->coefficient, first + g);
        }
        load_group(flow->q, first, group, size, q);
        load_group(flow->v, first, group, size, v);
        load_group(flow->force, first, group, size, f);
        for (int step = 0; step < steps; step++) {
            EACH(g, group)
                EACH(i, size) v[g][i] += weight[g][FIRST_KICK] * f[g][i];
            for (int stage = 0; stage < stages; stage++) {
                const int item = STAGE_ITEMS * stage;
                EACH(i, size)
                    EACH(g, group) q[g][i] += weight[g][STAGE_DRIFT + item] * v[g][i];
                if (!ends_with_kick && stage + 1 == stages) break;
                EACH(i, size)
                    EACH(g, group) sine_cosine(q[g][i], &sine[g][i], &cosine[g][i]);
                EACH(g, group) force(coefficient[g], size, q[g], sine[g], cosine[g], f[g]);
                EACH(i, size)
                    EACH(g, group) v[g][i] += weight[g][STAGE_KICK + item] * f[g][i];
            }
            EACH(g, group)
                EACH(i, size) v[g][i] *= weight[g][STEP_DECAY];
        }
        store_group(flow->q, first, group, size, q);
        store_group(flow->v, first, group, size, v);
        store_group(flow->force, first, group, size, f);
    }
}

typedef struct {
    real q[MAX_SIZE], sine[MAX_SIZE], cosine[MAX_SIZE];
} Angles;

/* The series stop where their error falls below RK4's own.  A `lasting` turn is carried into the next step,
 * where its error would add up, so it takes one more term. */
INLINE void rotate(Angles *to, const Angles *from, int i, real turn, bool lasting)
{
    const real z = turn * turn, c = 1 + z * (z * (1. / 24) - 0.5);
    const real s = turn * (lasting ? 1 + z * (z * (1. / 120) - 1. / 6) : 1 - z * (1. / 6));
    to->q[i] = from->q[i] + turn;
    to->sine[i] = from->sine[i] * c + from->cosine[i] * s;
    to->cosine[i] = from->cosine[i] * c - from->sine[i] * s;
}

/* First order is enough for a turn of order h^2. */
INLINE void nudge(Angles *to, const Angles *from, int i, real turn)
{
    to->q[i] = from->q[i] + turn;
    to->sine[i] = from->sine[i] + turn * from->cosine[i];
    to->cosine[i] = from->cosine[i] - turn * from->sine[i];
}

typedef struct {
    real whole, half, sixth, square_by_4, square_by_6;
} StepParts;

INLINE void carried_step(PositionForce *force, int size, bool damped, const real *p, const StepParts *h,
                         Angles *x1, real *v)
{
    Angles x2, x3, x4;
    real a1[MAX_SIZE], a2[MAX_SIZE], a3[MAX_SIZE], a4[MAX_SIZE], v3[MAX_SIZE];
    EACH(i, size) rotate(&x2, x1, i, h->half * v[i], false);
    force(p, size, x1->q, x1->sine, x1->cosine, a1);
    force(p, size, x2.q, x2.sine, x2.cosine, a2);
    EACH(i, size) {
        if (damped) a1[i] -= p[DAMPING] * v[i];
        if (damped) a2[i] -= p[DAMPING] * (v[i] + h->half * a1[i]);
        v3[i] = v[i] + h->half * a2[i];
        nudge(&x3, &x2, i, h->square_by_4 * a1[i]);
        rotate(&x4, x1, i, h->whole * v3[i], true);
    }
    force(p, size, x3.q, x3.sine, x3.cosine, a3);
    force(p, size, x4.q, x4.sine, x4.cosine, a4);
    EACH(i, size) {
        if (damped) a3[i] -= p[DAMPING] * v3[i];
        if (damped) a4[i] -= p[DAMPING] * (v[i] + h->whole * a3[i]);
        const real outer = a1[i] + a3[i], middle = a2[i] + a2[i];
        nudge(x1, &x4, i, h->square_by_6 * (outer - middle));
        v[i] += h->sixth * ((outer + middle) + (a3[i] + a4[i]));
    }
}

/* RK4 that turns each angle's sine and cosine along with it, and takes fresh ones once a call. */
INLINE void inline_carried_rk4(PositionForce *force, int size, int group, bool damped, Flow *flow, int steps)
{
    for (int first = 0; first < flow->vectors; first += group) {
        Angles x[MAX_GROUP];
        Coordinates v;
        StepParts parts[MAX_GROUP];
        load_group(flow->v, first, group, size, v);
        EACH(g, group) {
            const real h = *vector_in(flow->step, first + g);
            parts[g] = (StepParts){h, h * 0.5, h * (1. / 6), h * h * 0.25, h * h * (1. / 6)};
            EACH(i, size) {
                x[g].q[i] = vector_in(flow->q, first + g)[i];
                sine_cosine(x[g].q[i], &x[g].sine[i], &x[g].cosine[i]);
            }
        }
        for (int step = 0; step < steps; step++)
            EACH(g, group)
                carried_step(force, size, damped, vector_in(flow->coefficient, first + g), &parts[g], &x[g],
                             v[g]);
        EACH(g, group)
            EACH(i, size) vector_in(flow->q, first + g)[i] = x[g].q[i];
        store_group(flow->v, first, group, size, v);
    }
}
