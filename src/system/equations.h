/* The equations of a system, x' = F(x, t), on a block of points.
 *
 * The state x is `size` positions q and as many velocities v, and F has the form
 *     q' = v,    v' = force(q, v, t) - damping v.
 * That loses no generality.  An item that obeys a first-order equation is a velocity without a position; see
 * System.first_order.  The damping is one number, unless System.damping_stride gives each velocity its own. */
#pragma once
#include "lanes/rows.h"

struct System; /* see system/model.h */

enum { DAMPING = 0 }; /* the first coefficient of every system */

/* One state in each lane.  After its own `size` coordinates, q and v hold those of each tangent. */
typedef struct {
    const struct System *system;
    int vectors; /* in use */
    int size;
    int coordinates; /* size x (1 + tangents) */
    Rows coefficient, time, q, v;
} States;

/* Only `count` vectors, from `first` on. */
static inline States states_from(const States *all, int first, int count)
{
    return (States){.system = all->system,
                    .vectors = count,
                    .size = all->size,
                    .coordinates = all->coordinates,
                    .coefficient = rows_from(all->coefficient, first),
                    .time = rows_from(all->time, first),
                    .q = rows_from(all->q, first),
                    .v = rows_from(all->v, first)};
}

/* A sample holds `size` values of each of these in turn: every coordinate, of whichever order, and three
 * derivatives. */
enum { POSITION, VELOCITY, ACCELERATION, JERK, SAMPLE_PARTS };

struct Flow; /* see integrate/flow.h */
typedef void Stepper(struct Flow *flow, int steps);
typedef void TrialStepper(struct Flow *flow);

enum { MOST_INLINED_TANGENTS = 4 };

/* What a model supplies, for one instruction set. */
typedef struct {
    /* The force on the coordinates and, after them, its change along each tangent. */
    void (*force)(const States *at, Rows force);
    void (*sample)(const States *at, Rows sample);
    /* Raises `peak` to the rate at which the motion itself now changes the forces. */
    void (*sharpness)(const States *at, Rows peak);
    /* Optional: 1 over the time until the next pulse or switch of the force, which a longer step might not see.
     */
    void (*foresight)(const States *at, Rows rate);

    /* Optional and faster: the steppers of integrate/steppers.h with the force inlined.  See WITH_TIME there.
     */
    Stepper *split, *low_precision_split;
    Stepper *carried_rk4, *carried_rk4_undamped;
    /* These are listed by the number of tangents; the others take none. */
    TrialStepper *dop853_trial[MOST_INLINED_TANGENTS + 1];
    TrialStepper *rkn12_trial[MOST_INLINED_TANGENTS + 1];
    Stepper *split_with_tangents[MOST_INLINED_TANGENTS + 1];
} Equations;
