/* The stages of a Runge-Kutta tableau, for any system and any number of tangents.  For kernel files. */
#pragma once
#include "integrate/flow.h"
#include "lanes/real.h"

/* The steps that some vectors of a flow are taking. */
typedef struct {
    Flow *flow;
    const States *from;
    Rows step;
    int first, end; /* the vectors */
    int steps_done; /* since the time in `from` */
    bool omits_tangents;
} Steps;

/* Applies row `stage` of the tableau to the accelerations found so far.  `to` may be where the steps began. */
static inline void combine_stages(const Steps *steps, int stage, const States *to)
{
    enum { AT_ONCE = 2 }; /* coordinates, whose sums need not wait for each other */
    const Flow *flow = steps->flow;
    const int count = steps->omits_tangents ? to->size : to->coordinates;
    const ptrdiff_t stride = stage_stride(flow->now.coordinates);
    const NystromRow *row = &flow->weights.row[stage];
    for (int vector = steps->first; vector < steps->end; vector++) {
        const real h = *vector_in(steps->step, vector);
        const real lead = row->node * h;
        const real *q = vector_in(steps->from->q, vector);
        const real *v = vector_in(steps->from->v, vector);
        *vector_in(flow->trial.time, vector) =
            *vector_in(steps->from->time, vector) + (steps->steps_done + row->node) * h;
        for (int first = 0; first < count; first += AT_ONCE) {
            const int item[AT_ONCE] = {first, first + 1 < count ? first + 1 : first};
            real dq[AT_ONCE] = {0};
            real dv[AT_ONCE] = {0};
            const real *a = vector_in(flow->acceleration[0], vector);
            for (int j = 0; j < stage; j++, a += stride) {
                EACH(i, AT_ONCE) {
                    dq[i] += row->position[j] * a[item[i]];
                    dv[i] += row->velocity[j] * a[item[i]];
                }
            }
            EACH(i, AT_ONCE) {
                dq[i] = q[item[i]] + (lead * v[item[i]] + h * h * dq[i]);
                dv[i] = v[item[i]] + h * dv[i];
            }
            EACH(i, AT_ONCE) {
                vector_in(to->q, vector)[item[i]] = dq[i];
                vector_in(to->v, vector)[item[i]] = dv[i];
            }
        }
    }
}

/* v' = force - damping v */
static inline void accelerate(const Flow *flow, const States *at, Rows acceleration)
{
    const int dampings = distinct_dampings(flow->system);
    flow->equations->force(at, acceleration);
    for (int vector = 0; vector < at->vectors; vector++) {
        const real *p = vector_in(at->coefficient, vector);
        const real *v = vector_in(at->v, vector);
        real *a = vector_in(acceleration, vector);
        for (int own = 0; own < dampings; own++) {
            const real damping = p[place_of_damping(flow->system, own)];
            for (int i = own; i < at->coordinates; i += dampings) a[i] -= damping * v[i];
        }
    }
}

/* The accelerations of stages `first` to `last`.  The flow's trial state is left at the last. */
static inline void find_stages(const Steps *steps, int first, int last)
{
    Flow *flow = steps->flow;
    States trial = states_from(&flow->trial, steps->first, steps->end - steps->first);
    if (steps->omits_tangents) trial.coordinates = trial.size;
    for (int stage = first; stage <= last; stage++) {
        combine_stages(steps, stage, &flow->trial);
        accelerate(flow, &trial, rows_from(flow->acceleration[stage], steps->first));
    }
}

/* The stages give a first-order item a position as they do any other, which is dropped here. */
static inline void drop_unused_positions(const Flow *flow, const States *states)
{
    const int unused = flow->system->first_order;
    for (int vector = 0; unused && vector < flow->now.vectors; vector++)
        for (int end = states->size; end <= states->coordinates; end += states->size)
            for (int i = end - unused; i < end; i++) vector_in(states->q, vector)[i] = splat(0);
}
