/* What the files of this folder share. */
#pragma once
#include "expr/calculus.h"
#include "typed/typed.h"

/* ---- solve.c ---- */

/* A value for every input that moves.  NO_TERM leaves an input as it is. */
typedef struct {
    Term time;
    Term motion[MOTION_ORDERS][MAX_COORDINATES];
    Term tangent[2][MAX_COORDINATES];
} Assignment;

Assignment assignment_of_all(Term term);
void substitute(Graph *graph, Terms terms, const Assignment *values, Term *results);
/* `rates` gives the derivative of each input. */
Rule rule_of_rates(const Assignment *rates);
void derive(Graph *graph, Terms terms, const Assignment *rates, Term *results);

/* Factors the mass matrix, and finds typed->highest. */
void solve_equations(Typed *typed);
/* The derivative of typed->highest, given those of the state and the time.  It reuses the factors. */
void derive_solution(Typed *typed, const Assignment *rates, Term *results);
/* The smallest pivot, relative to the mass that it came from. */
Term smallest_pivot(Typed *typed);
/* The rates along the motion itself, of the state and the time. */
Assignment motion_rates(Typed *typed);

static inline Terms per_coordinate(const Typed *typed, const Term *terms)
{
    return (Terms){.terms = terms, .count = typed->size};
}
static inline TapeOptions on_state(const Typed *typed, Hoisted *hoisted)
{
    return (TapeOptions){.hoisted = hoisted, .reads_state = true, .second_order = typed->second_order};
}

/* ---- survey.c ---- */

/* Records typed->survey and the SHARPNESS function, and returns the fastest constant rate of a drive. */
Term record_survey(Typed *typed);

/* ---- kinks.c ---- */

/* All nodes of the equations as they were written. */
Terms nodes_of_equations(Typed *typed);
/* Records the FORESIGHT function and typed->jumps, and returns the rate of the pulses. */
Term record_features(Typed *typed);
/* Whether the force jumps where the state crosses a switch. */
bool force_jumps(const System *system, const Point *point);
/* Whether `count` results of a tape, from `first` on, are continuous at this state. */
bool is_continuous(const System *system, const Point *point, const Tape *tape, const double *state, int first,
                   int count);

/* ---- scales.c ---- */

enum { MAX_SURVEY = SURVEY_HIGHEST + MAX_COORDINATES + 2 * MAX_COORDINATES * MAX_COORDINATES };

/* Runs a tape that reads a state. */
void run_at(const System *system, const Point *point, const Tape *tape, const double *state, double time,
            double *results);
void state_about(const System *system, const Point *point, double *state);
void survey_about(const System *system, Point *point);
Scales typed_scales(const System *system, const Point *point);

/* ---- modes.c ---- */

Status typed_normal_modes(const System *system, const Point *point, double *frequency, double *shape);

/* ---- source.c and module.c ---- */

/* Returns the module's checksum. */
uint32_t write_module_source(const Typed *typed, Text *source);
const Module *module_of(const System *system);
const Equations *typed_equations(const System *system, bool has_drag);
const Equations *linearised_equations(const System *system, bool has_drag);
void typed_shares(const System *system, bool linear, int vectors, Rows setup, Rows time, Rows sample,
                  Rows shares);
