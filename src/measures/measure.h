/* All that the rest of the program knows of a measure. */
#pragma once
#include "integrate/observer.h"

/* What a measure does with a point's start.  That decides what `carry` and `verify` can go with. */
typedef enum {
    IGNORES_START,
    RUNS_FOR_DURATION,
    SETTLES,      /* leaves a state on the attractor in Point.end */
    FINDS_ORBITS, /* leaves no state */
} Kind;

/* What `trace` asks of a measure of attractors, for one point. */
typedef struct {
    int entry;     /* of its list, if it has one */
    int entries;   /* that it has found */
    double *state; /* on that attractor */
    double period; /* NaN unless it is an orbit */
    bool is_undecided;
} Settled;

typedef struct {
    Settled *settled; /* optional */
    const Solver *solver;
    const Slots *slots;
    Point *const *points;
    int count;
} Batch;

/* For after a point's work, which a cancel may have cut short. */
static inline void flag_if_cancelled(const Batch *batch, Point *point)
{
    if (cancelled(batch->solver)) point_flag(point, STATUS_PENDING);
}

/* For a list that has outgrown the length that this option gives it. */
static inline void flag_truncated(const Slots *slots, Point *point, int option)
{
    point_flag(point, STATUS_TRUNCATED);
    point->limits_met |= limit_bit(slots, option);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_INTEGRATION "duration", "method", "step", "tolerance", "control"

#define MAX_TRACE_ROWS 1e8
#define TOO_MANY_ROWS "--every: %g makes too many rows; the limit is 10^8"

/* An orbit that a measure can supply for `trace`: `row` gets each time and state in turn. */
typedef struct {
    int event;
    double every;
    bool (*row)(void *context, const Point *point, double time, const double *state);
    void *context;
} OrbitRequest;

typedef struct Measure {
    const char *name, *summary;
    Capabilities needs; /* of the model */
    Kind kind;
    const Setting *options;
    bool shows_state; /* the model's state variables come before its own */
    const Variable *variables;
    /* Optional: those that follow for each of its SIGNALS.  A * stands for the signal's name, or in a long name
     * for its expression; NULL units are the signal's own. */
    const Variable *signal_variables;
    bool watches_signals;  /* at all times, and not only at the moments of its SIGNAL */
    unsigned kernels;      /* KernelNeed; an observer implies NEEDS_SAMPLES */
    bool controls_locally; /* it integrates under local control, unless the study gives a step */

    /* Optional, for warnings. */
    const char *const
        *ignores;           /* names among the parameters, `duration` and the solver that it does not read */
    bool only_normal_modes; /* it also ignores the parameters that are Setting.idle_in_modes */
    /* Why one of its options plays no part, given the constant ones; or NULL. */
    const char *(*why_idle)(Settings options, int option);
    /* What is unwise at a point; or NULL. */
    const char *(*doubt)(const System *system, const Point *point, Settings options);

    /* Optional: makes the study's copy of the descriptor fit the options that are given. */
    void (*adapt)(struct Measure *own, Settings options);
    /* Optional: the length of one of its own dimensions; 0 leaves out the variables that have it. */
    int (*extent)(const System *system, Settings options, const char *dimension);
    /* Optional, with HAS_PLAIN_STATE: the units of a number that is listed without any. */
    const char *(*own_units)(const System *system, Settings options, int variable);
    /* Optional: why it cannot be computed at a point. */
    Fault (*check)(const System *system, const Point *point, Settings options);
    /* A rough cost of a point, which only sizes the tiles: runs over the duration, and further seconds. */
    double runs, seconds;
    const char *repeated_by; /* the option that multiplies them, if any */
    bool one_at_a_time;      /* it gains nothing from having a block of points */

    /* A measure of the shared trajectory has one or both of these. */
    const Observer *observer[ISA_COUNT];
    void (*at_end)(const System *system, const Slots *slots, Point *point);
    /* Any other has this, which is false if memory ran out.  It flags the points that it leaves unfinished. */
    bool (*evaluate)(const Batch *batch);

    /* Optional, once it has been evaluated: makes the start that it has found the point's own.  False if it has
     * found none. */
    bool (*adopt_start)(const Batch *one_point);
    /* Optional: supplies `trace --event`. */
    bool (*trace_orbit)(const Batch *one_point, const OrbitRequest *request, Error *error);
} Measure;

enum { MAX_LISTED_MEASURES = 63 };
extern const Measure *const measures[]; /* ends with NULL; see list.c */

/* Several descriptors may have one name.  Of those that a model can serve, only the one that needs most fits
 * it. */
bool measure_fits(const Measure *measure, const Model *model);
/* What the model would need for a measure of this name, in words; empty if there is no such measure. */
Phrase measure_lacks(const char *name, const Model *model);

static inline bool shares_trajectory(const Measure *measure) { return !measure->evaluate; }

/* A `check` for measures of the linear model. */
Fault needs_linear_model(const System *system, const Point *point, Settings options);

/* For a `check`: the tangent equations must hold everywhere. */
Fault needs_tangents(const System *system, const Point *point);

/* The options of a measure that has none. */
extern const Setting no_options[];
