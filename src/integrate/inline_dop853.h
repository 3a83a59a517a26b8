/* A trial step of DOP853 for local error control, inlined around a force. */
#pragma once
#include "integrate/inline_members.h"
#include "numerics/dop853.h"

/* The sums of one stage over the accelerations so far.  The latest has no part in the positions, so the force
 * of this stage need not wait for it. */
INLINE void sum_stages(const NystromRow *row, int second, int stage, const real *first, ptrdiff_t stride,
                       int members, int size, Members dq, Members dv)
{
    EACH_MEMBER(m, members)
    EACH(i, size) {
        dq[m][i] = row->position[0] * first[m * size + i];
        dv[m][i] = row->velocity[0] * first[m * size + i];
    }
    for (int j = second; j < stage - 1; j++) EACH_MEMBER(m, members)
    EACH(i, size) {
        const real a = first[j * stride + m * size + i];
        dq[m][i] += row->position[j] * a;
        dv[m][i] += row->velocity[j] * a;
    }
    if (stage == 1) return;
    EACH_MEMBER(m, members)
    EACH(i, size) dv[m][i] += row->velocity[stage - 1] * first[(stage - 1) * stride + m * size + i];
}

INLINE void estimate_inlined_errors(int size, int group, int tangents, Flow *flow, int first)
{
    const int members = group + tangents;
    MemberWeights weight;
    weigh_members(flow, first, size, group, tangents, weight);
    for (int k = 0; k < ERROR_ESTIMATES; k++) {
        Members dq;
        Members dv;
        sum_stages(&flow->weights.error[k], DOP853_SECOND_ERROR_TERM, DOP853_STAGES,
                   vector_in(flow->acceleration[0], first), stage_stride(size * (1 + tangents)), members, size,
                   dq, dv);
        store_error(flow, first, size, group, tangents, weight, dq, dv, k);
    }
}

/* Stages 1 to 12, of which the last is the end of the step, and the estimates of its error. */
INLINE void inline_dop853_trial(StateForce *force, StateTangent *tangent, int size, int group, int tangents,
                                Flow *flow)
{
    const int members = group + tangents;
    const ptrdiff_t stride = stage_stride(size * (1 + tangents));
    for (int first = 0; first < flow->now.vectors; first += group) {
        real *acceleration = vector_in(flow->acceleration[0], first);
        const real *q0 = vector_in(flow->now.q, first);
        const real *v0 = vector_in(flow->now.v, first);
        const real *steps = vector_in(flow->step, first);
        const real *coefficient[MAX_GROUP];
        EACH(g, group) coefficient[g] = vector_in(flow->now.coefficient, first + g);
        Members q;
        Members v;
        for (int stage = 1; stage <= DOP853_STAGES; stage++) {
            const NystromRow *row = &flow->weights.row[stage];
            Coordinates sine;
            Coordinates cosine;
            Members f;
            sum_stages(row, dop853_second_term(stage), stage, acceleration, stride, members, size, q, v);
            EACH_MEMBER(m, members)
            EACH(i, size) {
                const real h = steps[tangents ? 0 : m];
                q[m][i] = q0[m * size + i] + h * (row->node * v0[m * size + i] + h * q[m][i]);
                v[m][i] = v0[m * size + i] + h * v[m][i];
                if (m < group) sine_cosine(q[m][i], &sine[m][i], &cosine[m][i]);
            }
            EACH(g, WITH_TIME ? group : 0) q[g][size] = time_after(flow, first + g, row->node);
            EACH(g, group) force(coefficient[g], size, q[g], v[g], sine[g], cosine[g], f[g]);
            EACH(t, tangents)
                tangent(coefficient[0], q[0], v[0], sine[0], cosine[0], q[1 + t], v[1 + t], f[1 + t]);
            EACH_MEMBER(m, members)
            EACH(i, size) {
                if (WITH_DAMPING) f[m][i] -= coefficient[tangents ? 0 : m][DAMPING_OF(i)] * v[m][i];
                acceleration[stage * stride + m * size + i] = f[m][i];
            }
        }
        EACH_MEMBER(m, members)
        EACH(i, size) {
            vector_in(flow->trial.q, first)[m * size + i] = q[m][i];
            vector_in(flow->trial.v, first)[m * size + i] = v[m][i];
        }
        if (flow->estimates_error) estimate_inlined_errors(size, group, tangents, flow, first);
    }
}
