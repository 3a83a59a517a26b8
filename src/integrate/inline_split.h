/* A splitting method, inlined around a force. */
#pragma once
#include "integrate/inline_force.h"

/* Where a coordinate's weights begin. */
#define OWN(i) (DAMPING_STRIDE ? SPLIT_WEIGHTS * (i) : 0)

/* The weights are those of weigh_stages() in flow_kernel.c. */
INLINE void inline_split(PositionForce *force, int size, int group, bool low_precision, Flow *flow, int steps)
{
    const int stages = flow->method->stages;
    const bool ends_with_kick = flow->weights.kick[0] != 0;
    for (int first = 0; first < flow->now.vectors; first += group) {
        Coordinates q;
        Coordinates v;
        Coordinates f;
        Coordinates sine;
        Coordinates cosine;
        const real *weight[MAX_GROUP];
        const real *coefficient[MAX_GROUP];
        EACH(g, group) {
            weight[g] = vector_in(flow->stages, first + g);
            coefficient[g] = vector_in(flow->now.coefficient, first + g);
        }
        load_group(flow->now.q, first, group, size, q);
        load_group(flow->now.v, first, group, size, v);
        load_group(flow->force, first, group, size, f);
        for (int step = 0; step < steps; step++) {
            EACH(g, group)
                EACH(i, size) v[g][i] += weight[g][OWN(i) + FIRST_KICK] * f[g][i];
#if WITH_TIME
            double elapsed = step;
#endif
            for (int stage = 0; stage < stages; stage++) {
                const int item = STAGE_ITEMS * stage;
                EACH(i, size)
                    EACH(g, group) q[g][i] += weight[g][OWN(i) + STAGE_DRIFT + item] * v[g][i];
                if (!ends_with_kick && stage + 1 == stages) break;
#if WITH_TIME
                elapsed += flow->weights.drift[stage];
                EACH(g, group) q[g][size] = time_after(flow, first + g, elapsed);
#endif
                EACH(i, size)
                    EACH(g, group) sine_cosine_to(low_precision, q[g][i], &sine[g][i], &cosine[g][i]);
                EACH(g, group) force(coefficient[g], size, q[g], sine[g], cosine[g], f[g]);
                EACH(i, size)
                    EACH(g, group) v[g][i] += weight[g][OWN(i) + STAGE_KICK + item] * f[g][i];
            }
            EACH(g, group)
                EACH(i, size) v[g][i] *= weight[g][OWN(i) + STEP_DECAY];
        }
        store_group(flow->now.q, first, group, size, q);
        store_group(flow->now.v, first, group, size, v);
        store_group(flow->force, first, group, size, f);
    }
}

#undef OWN
