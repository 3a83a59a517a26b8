/* What the inlined trial steps share: their tangents, and the size of their error. */
#pragma once
#include "integrate/inline_force.h"
#include "integrate/step_error.h"

/* The change of a force along the tangent (dq, dv). */
typedef void StateTangent(const real *coefficient, const real *q, const real *v, const real *sine,
                          const real *cosine, const real *dq, const real *dv, real *change);

/* The members that are stepped side by side: a group of vectors, or else one vector and its tangents. */
typedef real Members[1 + MOST_INLINED_TANGENTS][MAX_SIZE + WITH_TIME];
#define EACH_MEMBER(m, count) UNROLL(5) for (int m = 0; (m) < (count); (m)++)

typedef Change MemberWeights[1 + MOST_INLINED_TANGENTS][MAX_SIZE];

INLINE void weigh_members(const Flow *flow, int first, int size, int group, int tangents, MemberWeights weight)
{
    const real *q = vector_in(flow->now.q, first);
    const real *v = vector_in(flow->now.v, first);
    EACH_MEMBER(m, group + tangents)
    {
        const real of_tangent = m < group ? splat(0) : weight_of_tangent(size, q + m * size, v + m * size);
        EACH(i, size)
            weight[m][i] = m < group ? weights_of_motion(flow->system, i, q[m * size + i], v[m * size + i])
                                     : weights_in_tangent(flow->system, i, of_tangent);
    }
}

/* `dq` and `dv` are as raise_error() takes them. */
INLINE void store_error(Flow *flow, int first, int size, int group, int tangents, MemberWeights weight,
                        Members dq, Members dv, int estimate)
{
    real error[MAX_GROUP] = {0};
    EACH_MEMBER(m, group + tangents)
    {
        const int g = tangents ? 0 : m;
        const real h = *vector_in(flow->step, first + g);
        EACH(i, size) error[g] = raise_error(error[g], weight[m][i], (Change){dq[m][i], dv[m][i]}, h);
    }
    EACH(g, group) vector_in(flow->error, first + g)[estimate] = error[g];
}
