/* Pseudo-arclength continuation of an orbit with two free numbers. */
#pragma once
#include "orbits/shooting.h"

/* An orbit on the family, `distance` on from the last accepted one. */
typedef struct {
    Orbit orbit, tangent;
    Floquet floquet;
    double distance;
} Station;

typedef struct {
    Shooter *shooter;
    int free[MAX_FREE];
    double step_length; /* the length of the next step */
    Station here, ahead, landing;
    Orbit start; /* for noticing that the family has closed */
    int closing_number;
    double closing_direction;
    int steps;
} Continuation;

/* Sets out from a converged orbit, so that its free[0] changes with the sign of `direction`. */
bool continuation_begin(Continuation *continuation, const Orbit *orbit, double direction);
/* Sets out along a tangent that is already known, from a point where two families cross. */
bool continuation_branch_off(Continuation *continuation, const Orbit *orbit, const Orbit *tangent);

/* Finds continuation->ahead, shortening the step as need be; false if the family has stalled. */
bool continuation_look_ahead(Continuation *continuation);
/* Tries a shorter step next; false if it is already as short as makes sense. */
bool continuation_shorten(Continuation *continuation, double factor);
/* Moves on to continuation->ahead. */
bool continuation_accept(Continuation *continuation);

/* The orbit on the parabola that leaves here along the tangent and meets ahead. */
bool continuation_interpolate(Continuation *continuation, double distance, Station *station);

typedef double TestFunction(const Station *station, const void *context);
/* The zero of a function that differs in sign between here and ahead. */
bool continuation_locate(Continuation *continuation, TestFunction *function, const void *context,
                         Station *found);

/* Whether the step reaches `target` in one of the orbit's free numbers. */
bool continuation_crosses(const Continuation *continuation, int which, double target);
/* Ends the step exactly there. */
bool continuation_land(Continuation *continuation, int which, double target);
/* Whether the step passes the start again; if so it is ended there. */
bool continuation_closes(Continuation *continuation);

/* Whether the step reaches an orbit that is a shorter one run twice, beyond which the family retraces itself;
 * and whether continuation->here is as near to that as it should go. */
bool continuation_passes_parent(const Continuation *continuation);
bool continuation_is_at_parent(const Continuation *continuation);

bool station_copy(Station *to, Arena *arena, const Station *from);
