/* A trial step of rkn12 for local error control, inlined around a force. */
#pragma once
#include "integrate/inline_members.h"
#include "integrate/rkn12_stages.h"

/* Adds stage 0, and those from `second` until `end`.  Stage 0 itself has no weights. */
INLINE void add_kicks(const double *weights, int second, int end, const real *kicks, ptrdiff_t stride,
                      int members, int size, Members sum)
{
    EACH_MEMBER(m, members)
    EACH(i, size) sum[m][i] += weights[0] * kicks[m * size + i];
    for (int j = second; j < end; j++) EACH_MEMBER(m, members)
    EACH(i, size) sum[m][i] += weights[j] * kicks[j * stride + m * size + i];
}

INLINE void weigh_kicks(const Rkn12Row *row, const real *kicks, ptrdiff_t stride, int members, int size,
                        Members dq, Members dv)
{
    EACH_MEMBER(m, members)
    EACH(i, size) {
        dq[m][i] = row->position[0] * kicks[m * size + i];
        dv[m][i] = row->velocity[0] * kicks[m * size + i];
    }
    for (int j = RKN12_SECOND_TERM; j < RKN12_STAGES; j++) EACH_MEMBER(m, members)
    EACH(i, size) {
        dq[m][i] += row->position[j] * kicks[j * stride + m * size + i];
        dv[m][i] += row->velocity[j] * kicks[j * stride + m * size + i];
    }
}

INLINE void end_rkn12_step(int size, int group, int tangents, Flow *flow, int first)
{
    const int members = group + tangents;
    const ptrdiff_t stride = stage_stride(size * (1 + tangents));
    const real *kicks = vector_in(flow->acceleration[0], first);
    Members dq;
    Members dv;
    weigh_kicks(&flow->weights.nystrom->step, kicks, stride, members, size, dq, dv);
    EACH_MEMBER(m, members)
    EACH(i, size) {
        const int vector = first + (tangents ? 0 : m);
        const int at = m * size + i;
        const real v0 = vector_in(flow->now.v, first)[at];
        const Change end = undo_transformation(
            vector_in(flow->now.q, first)[at], v0 + dq[m][i], v0 + dv[m][i], *vector_in(flow->step, vector),
            vector_in(flow->now.coefficient, vector)[DAMPING], vector_in(flow->stages, vector)[RKN12_DECAY]);
        vector_in(flow->trial.q, first)[at] = end.q;
        vector_in(flow->trial.v, first)[at] = end.v;
    }
    if (!flow->estimates_error) return;
    MemberWeights weight;
    weigh_kicks(&flow->weights.nystrom->error, kicks, stride, members, size, dq, dv);
    weigh_members(flow, first, size, group, tangents, weight);
    store_error(flow, first, size, group, tangents, weight, dq, dv, 0);
}

/* With tangents, `group` is 1.  The force and the tangent get no velocities. */
INLINE void inline_rkn12_trial(StateForce *force, StateTangent *tangent, int size, int group, int tangents,
                               Flow *flow)
{
    const int members = group + tangents;
    const ptrdiff_t stride = stage_stride(size * (1 + tangents));
    for (int first = 0; first < flow->now.vectors; first += group) {
        real *kicks = vector_in(flow->acceleration[0], first);
        const real *q0 = vector_in(flow->now.q, first);
        const real *v0 = vector_in(flow->now.v, first);
        const real *coefficient[MAX_GROUP];
        const real *weight[MAX_GROUP];
        EACH(g, group) {
            coefficient[g] = vector_in(flow->now.coefficient, first + g);
            weight[g] = vector_in(flow->stages, first + g);
        }
        for (int stage = 0; stage < RKN12_STAGES; stage++) {
            const int item = RKN12_ITEMS * stage;
            Members slope;
            Members q;
            Members f;
            Coordinates sine;
            Coordinates cosine;
            EACH_MEMBER(m, members)
            EACH(i, size) slope[m][i] = RKN12_NODES[stage] * v0[m * size + i];
            if (stage)
                add_kicks(flow->weights.nystrom->stage[stage], rkn12_second_term(stage), stage, kicks, stride,
                          members, size, slope);
            EACH_MEMBER(m, members)
            EACH(i, size) {
                q[m][i] = q0[m * size + i] + weight[tangents ? 0 : m][item + SHRUNK_STEP] * slope[m][i];
                if (m < group) sine_cosine(q[m][i], &sine[m][i], &cosine[m][i]);
            }
            EACH(g, WITH_TIME ? group : 0) q[g][size] = time_after(flow, first + g, RKN12_NODES[stage]);
            EACH(g, group) force(coefficient[g], size, q[g], NULL, sine[g], cosine[g], f[g]);
            EACH(t, tangents) tangent(coefficient[0], q[0], NULL, sine[0], cosine[0], q[1 + t], NULL, f[1 + t]);
            EACH_MEMBER(m, members)
            EACH(i, size) {
                const real *own = weight[tangents ? 0 : m];
                kicks[stage * stride + m * size + i] =
                    own[item + GROWN_STEP] * f[m][i] + own[RKN12_PULL] * slope[m][i];
            }
        }
        end_rkn12_step(size, group, tangents, flow, first);
    }
}
