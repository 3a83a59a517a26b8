/* What every computation on a point is given, beyond the point. */
#pragma once
#include "models/model.h"
#include <stdatomic.h>

typedef struct {
    const System *system;
    const Method *method;      /* NULL for the fastest at each point */
    const atomic_bool *cancel; /* may be NULL; once it is set, work returns early and its results are void */
} Solver;

static inline bool cancelled(const Solver *solver)
{
    return solver->cancel && atomic_load_explicit(solver->cancel, memory_order_relaxed);
}

enum { MAX_VARIABLES = 24 };

/* Where one measure's options lie in Point.values, and its variables in Point.results. */
typedef struct {
    int option[MAX_SETTINGS], result[MAX_VARIABLES];
} Slots;

static inline Settings options_of(const Slots *slots, const Point *point)
{
    return (Settings){point->values, slots->option};
}
static inline double *result_of(const Slots *slots, const Point *point, int variable)
{
    return point->results + slots->result[variable];
}
