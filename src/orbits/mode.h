/* Nonlinear modes of a reversible system: periodic motions that start at rest.  All its positions are angles.
 */
#pragma once
#include "integrate/fixed_control.h"
#include "integrate/solver.h"

typedef enum { MODE_OUTWARD, MODE_HOMEWARD, MODE_LANDING, MODE_CLOSED, MODE_OPEN } ModeStage;

typedef struct {
    /* The caller gives these: */
    Point *point;
    double slowest_frequency; /* of small oscillations */
    double *pull;             /* room for the force at the start, scaled to unit length */

    ModeStage stage; /* in the end closed, with the period in `time`, or else open */
    double step, time, time_limit;
    int landing_steps;
    double first_pull, top_pull, top_speed; /* along the pull */
    double earlier_period;                  /* 0 if that try did not close */
    bool settled;
} Mode;

typedef struct {
    const Solver *solver;
    Driver plain, with_tangent;
    FixedControl control;
    Mode *modes; /* one in each lane */
    Rows sample;
    double *state;
    double *response; /* [column][row]: how the angles after a period change with those at the start */
} ModeFinder;

void mode_finder_create(ModeFinder *finder, const Solver *solver, Arena *arena);

/* For up to a block of modes.  Flags the points whose period it cannot vouch for. */
void find_mode_periods(ModeFinder *finder, Mode *modes, int count);
/* The largest modulus of a Floquet multiplier of each closed mode; NaN if the eigenvalues were not found. */
void find_mode_multipliers(ModeFinder *finder, Mode *const *closed, int count, double *largest);
