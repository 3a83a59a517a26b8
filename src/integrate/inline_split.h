/* A splitting method, inlined around a force.
 *
 * The vectors take each stage in turn, with their states in memory.  The processor then overlaps the end of one
 * vector's stage with the start of the next one's, which is faster than stepping them side by side. */
#pragma once
#include "integrate/inline_force.h"

/* A vector's rows lie at multiples of their counts.  The weights are those of weigh_stages() in flow_kernel.c.
 */
typedef struct {
    real *q, *v, *force;
    const real *weight, *coefficient;
    ptrdiff_t coordinates, weights, coefficients;
} SplitRows;

INLINE real split_weight(const SplitRows *rows, int vector, int i, int item)
{
    return rows->weight[vector * rows->weights + (DAMPING_STRIDE ? SPLIT_WEIGHTS * i : 0) + item];
}

/* The first kick uses the force that the last step ended with. */
INLINE void open_split_step(const SplitRows *rows, int size, int vector)
{
    EACH(i, size) {
        const ptrdiff_t at = vector * rows->coordinates + i;
        const real v = rows->v[at] + split_weight(rows, vector, i, FIRST_KICK) * rows->force[at];
        rows->v[at] = v;
        rows->q[at] += split_weight(rows, vector, i, STAGE_DRIFT) * v;
    }
}

/* The kick of one stage, and the drift of the next.  After the last, the force is kept. */
INLINE void kick_and_go_on(PositionForce *force, int size, bool low_precision, const SplitRows *rows,
                           int vector, int stage, bool is_last, real time)
{
    const int item = STAGE_ITEMS * stage;
    real q[MAX_SIZE + WITH_TIME];
    real sine[MAX_SIZE];
    real cosine[MAX_SIZE];
    real f[MAX_SIZE];
    EACH(i, size) {
        q[i] = rows->q[vector * rows->coordinates + i];
        sine_cosine_to(low_precision, q[i], &sine[i], &cosine[i]);
    }
    if (WITH_TIME) q[size] = time;
    force(rows->coefficient + vector * rows->coefficients, size, q, sine, cosine, f);
    EACH(i, size) {
        const ptrdiff_t at = vector * rows->coordinates + i;
        const real v = rows->v[at] + split_weight(rows, vector, i, STAGE_KICK + item) * f[i];
        rows->v[at] = v;
        if (is_last)
            rows->force[at] = f[i];
        else
            rows->q[at] = q[i] + split_weight(rows, vector, i, STAGE_DRIFT + item + STAGE_ITEMS) * v;
    }
}

INLINE void inline_split(PositionForce *force, int size, bool low_precision, Flow *flow, int steps)
{
    const int vectors = flow->now.vectors;
    const int stages = flow->method->stages;
    const int kicks = flow->weights.kick[0] != 0 ? stages : stages - 1; /* a step may end with a drift */
    const SplitRows rows = {.q = vector_in(flow->now.q, 0),
                            .v = vector_in(flow->now.v, 0),
                            .force = vector_in(flow->force, 0),
                            .weight = vector_in(flow->stages, 0),
                            .coefficient = vector_in(flow->now.coefficient, 0),
                            .coordinates = flow->now.q.count,
                            .weights = flow->stages.count,
                            .coefficients = flow->now.coefficient.count};
    for (int step = 0; step < steps; step++) {
        double elapsed = step;
        for (int vector = 0; vector < vectors; vector++) open_split_step(&rows, size, vector);
        for (int stage = 0; stage < kicks; stage++) {
            elapsed += flow->weights.drift[stage];
            for (int vector = 0; vector < vectors; vector++)
                kick_and_go_on(force, size, low_precision, &rows, vector, stage, stage + 1 == stages,
                               time_after(flow, vector, elapsed));
        }
        for (int vector = 0; vector < vectors; vector++)
            EACH(i, size) rows.v[vector * rows.coordinates + i] *= split_weight(&rows, vector, i, STEP_DECAY);
    }
}
