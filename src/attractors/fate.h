/* What a motion of any system settles to.  docs/methods.md gives the rules. */
#pragma once
#include "attractors/profile.h"
#include "attractors/regime.h"
#include "attractors/stepping.h"

enum { FATE_PERIOD, FATE_CYCLES, FATE_FLOQUET, FATE_LYAPUNOV, FATE_TIME, FATE_RESIDUAL, FATE_NUMBERS };
enum { FATE_TURNS, FATE_RATE, FATE_MEAN, FATE_AMPLITUDE, FATE_LISTS };

/* Numbers that a regime lacks are NaN. */
typedef struct {
    Status status; /* if not ok, there is nothing else; pending if it was cancelled or put off */
    Regime regime;
    double number[FATE_NUMBERS];
    double *list[FATE_LISTS]; /* for each coordinate */
    double *x;                /* on the attractor, or else where the run ended; under a drive, at its time 0 */
    double *centre, *spread; /* on a torus or in chaos: of each item, and for an angle of its sine and cosine */
    Excursion observable;    /* on an orbit or in chaos, if the theory has an observable */
} Fate;

/* What closed forms say of a model.  Each part is optional. */
typedef struct {
    /* Whether the motion at fate->x can never leave a rest.  If so, x becomes that rest, with its exponent and
     * residual. */
    bool (*is_trapped)(const Point *point, Fate *fate);
    bool has_no_tori;
    /* Weights of the positions, whose sum stays bounded.  It is followed in place of each coordinate. */
    const double *observable;
} Theory;

typedef struct {
    const Point *point;
    double max_time;
    int max_tumbles;
    double *start; /* a state */
    Stepping stepping;
    Fate fate;
    double time;       /* so far */
    double steps;      /* in that time; with equal steps, their strides */
    bool has_had_turn; /* in the part that is being run */
} Approach;

/* Check arena->failed before using them. */
Approach *take_approaches(const System *system, Arena *arena, int count);
void approach_begin(Approach *approach, const Space *space, const Point *point, const double *state);

/* False if memory ran out. */
bool find_fates(const Solver *solver, const Theory *theory, Approach *approaches, int count);

/* When an approach that is still undecided begins to gather evidence for a torus or for chaos. */
double window_opens_at(const Approach *approach);
/* A step that suits the motion so far. */
double usual_step(const Approach *approach);
/* The error allowed in an orbit that is reported. */
double orbit_tolerance(const Approach *approach);
void aim_at_orbits(Probe *probe, const Approach *approach);

/* Both belong to the probe's point, and neither is undecided. */
bool is_same_attractor(Probe *probe, const Fate *a, const Fate *b);
