/* Pseudo-arclength continuation of an orbit with two free numbers. */
#pragma once
#include "orbits/shooting.h"

/* An orbit on the path, `distance` on from the last accepted one. */
typedef struct {
    Orbit orbit, tangent;
    Floquet floquet;
    double distance;
} Station;

typedef struct {
    Shooter *shooter;
    int free[MAX_FREE];
    double stride; /* the length of the next step */
    Station here, ahead, landing;
    Orbit start; /* for noticing that the path has closed */
    int closing_number;
    double closing_direction;
    int steps;
} Path;

/* Sets out from a converged orbit, so that its free[0] changes with the sign of `direction`. */
bool path_begin(Path *path, const Orbit *orbit, double direction);
/* Sets out along a tangent that is already known, from a point where two paths cross. */
bool path_branch_off(Path *path, const Orbit *orbit, const Orbit *tangent);

/* Finds path->ahead, shortening the stride as need be; false if the path has stalled. */
bool path_look_ahead(Path *path);
/* Tries a shorter step next; false if it is already as short as makes sense. */
bool path_shorten(Path *path, double factor);
/* Moves on to path->ahead. */
bool path_accept(Path *path);

typedef double PathFunction(const Station *station, const void *context);
/* The zero of a function that differs in sign between here and ahead. */
bool path_locate(Path *path, PathFunction *function, const void *context, Station *found);

/* Whether the step reaches `target` in one of the orbit's free numbers. */
bool path_crosses(const Path *path, int which, double target);
/* Ends the step exactly there. */
bool path_land(Path *path, int which, double target);
/* Whether the step passes the start again; if so it is ended there. */
bool path_closes(Path *path);

/* Whether the step reaches an orbit that is a shorter one run twice, beyond which the path retraces itself;
 * and whether path->here is as near to that as it should go. */
bool path_passes_parent(const Path *path);
bool path_is_at_parent(const Path *path);

bool station_copy(Station *to, Arena *arena, const Station *from);
