/* What every computation on a point is given, beyond the point. */
#pragma once
#include "integrate/driver.h"

typedef struct {
    const System *system;
    const Method *method; /* NULL for the fastest at each point */
    bool local_control;   /* a tolerance bounds the error of a step, and not that of the whole run */
    /* A measure flags as pending each point that it leaves unfinished for either of these reasons. */
    const atomic_bool *cancel; /* once it is set, work returns early; may be NULL */
    double patience;           /* a run planned to take more nominal seconds is put off; 0 for no limit */
} Solver;

static inline bool cancelled(const Solver *solver)
{
    return solver->cancel && atomic_load_explicit(solver->cancel, memory_order_relaxed);
}

/* A rough cost of integrating one point on one core, the same on every machine. */
static inline double nominal_seconds(const System *system, const Method *method, double steps)
{
    const double seconds_a_force = 0.7e-9; /* for each coordinate, with full AVX-512 lanes */
    return seconds_a_force * fmax(system->size, system->force_cost) * method->cost * steps;
}

static inline bool is_too_slow(const Solver *solver, double seconds)
{
    return solver->patience > 0 && seconds > solver->patience;
}

enum { MAX_VARIABLES = 160, MAX_OPTIONS_OF_A_STUDY = 64 /* each has a bit of Point.limits_met */ };

/* Where one measure's options lie in Point.values, and its variables in Point.results. */
typedef struct {
    int option[MAX_OPTIONS_OF_A_MEASURE], result[MAX_VARIABLES];
    int first_limit;               /* how many options the measures before it have */
    const struct Signals *signals; /* its options of the kinds SIGNAL and SIGNALS, if it has any */
} Slots;

static inline uint64_t limit_bit(const Slots *slots, int option)
{
    return (uint64_t)1 << (slots->first_limit + option);
}

static inline Settings options_of(const Slots *slots, const Point *point)
{
    return (Settings){.values = point->values, .slot = slots->option};
}
static inline double *result_of(const Slots *slots, const Point *point, int variable)
{
    return point->results + slots->result[variable];
}
