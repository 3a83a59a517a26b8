/* What the measures of the attractors of any model share. */
#pragma once
#include "attractors/fate.h"
#include "measures/settling.h"

/* Members of their descriptors. */
#define SETTLING_SOLVER                                                                          \
    .kernels = NEEDS_TANGENTS | NEEDS_LOCAL_CONTROL | NEEDS_RKN12, .ignores = NAMES("duration"), \
    .controls_locally = true

extern const char *const all_regime_names[];

/* A drive must have a period, and the force no jump. */
Fault needs_orbits(const System *system, const Point *point, Settings options);
const char *doubt_max_time(const System *system, const Point *point, Settings options);
void begin_approach_at(Approach *approach, const Space *space, const Point *point, Settings options,
                       const double *state);

/* Where the results of a list of repeated variables lie. */
enum { MOST_PATTERNS = 16 };
typedef struct {
    const Slots *slots;
    const Variable *patterns;
    int size;
    int candidates[MOST_PATTERNS];
    int variable[MOST_PATTERNS][MAX_ITEMS]; /* -1 where there is none */
} Report;

void report_begin(Report *report, const Batch *batch, const Variable *patterns);
/* `values` has a number for each candidate, or for each body.  `entry` counts along the variable's list. */
void report_values(const Report *report, const Point *point, int pattern, int entry, const double *values);

static inline void report_value(const Report *report, const Point *point, int pattern, int entry, double value)
{
    const int variable = report->variable[pattern][0];
    if (variable >= 0) result_of(report->slots, point, variable)[entry] = value;
}

/* As find_fates(), with or without a theory. */
typedef bool FateFinder(const Solver *solver, Approach *approaches, int count);
FateFinder find_any_fates;

/* For each of a point's attractors in turn. */
void offer_for_trace(const Batch *batch, const Fate *fate);

/* The `evaluate` of `attractor`.  `report_one` gets each fate whose status is ok. */
typedef void FateReport(const Report *report, Point *point, const Fate *fate);
bool settle_each_point(const Batch *batch, FateFinder *find, const Variable *patterns, FateReport *report_one);
