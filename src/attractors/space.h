/* The state space of any system.  A place x in it has only the true items of the state: the positions of second
 * order, and then all velocities. */
#pragma once
#include "base/basics.h"
#include "integrate/flow.h"

enum { MAX_ITEMS = 128 };

typedef struct {
    int items, size, second_order;
    int drive_period; /* the coefficient that holds it; 0 if the time does not appear */
    bool is_angle[MAX_ITEMS];
} Space;

static inline int item_of_coordinate(const Space *space, int i)
{
    return i < space->second_order ? i : space->second_order + i;
}

static inline int place_in_state(const Space *space, int item)
{
    return item < space->second_order ? item : item + space->size - space->second_order;
}

static inline Space space_of(const System *system)
{
    Space space = {.items = state_items(system),
                   .size = system->size,
                   .second_order = system->size - system->first_order,
                   .drive_period = system->model->is_driven ? system->drive_period : 0};
    assert(space.items <= MAX_ITEMS);
    for (int i = 0; system->is_angle && i < system->size; i++)
        space.is_angle[item_of_coordinate(&space, i)] = system->is_angle[i];
    return space;
}

static inline void items_of_state(const Space *space, const double *state, double *x)
{
    for (int i = 0; i < space->items; i++) x[i] = state[place_in_state(space, i)];
}

static inline void state_of_items(const Space *space, const double *x, double *state)
{
    for (int i = space->second_order; i < space->size; i++) state[i] = 0;
    for (int i = 0; i < space->items; i++) state[place_in_state(space, i)] = x[i];
}

/* Part 0 is the motion, and part j its j-th tangent. */
static inline void read_items(const Space *space, const States *states, int lane, int part, double *x)
{
    lane_read(states->q, lane, part * space->size, space->second_order, x);
    lane_read(states->v, lane, part * space->size, space->size, x + space->second_order);
}

static inline void write_items(const Space *space, const States *states, int lane, int part, const double *x)
{
    lane_write(states->q, lane, part * space->size, space->second_order, x);
    lane_write(states->v, lane, part * space->size, space->size, x + space->second_order);
}

/* Changes are measured as local control measures errors: absolutely in an angle, and else relative to 1 + |x|.
 */
static inline double scale_of(const Space *space, const double *x, int item)
{
    return space->is_angle[item] ? 1 : 1 + fabs(x[item]);
}

/* NaN if any item is. */
static inline double size_of_change(const Space *space, const double *x, const double *change)
{
    double largest = 0;
    for (int i = 0; i < space->items; i++) {
        const double size = fabs(change[i]) / scale_of(space, x, i);
        if (isnan(size) || size > largest) largest = size;
    }
    return largest;
}

/* The whole turns from b to a. */
static inline double turns_between(const Space *space, const double *a, const double *b, int item)
{
    return space->is_angle[item] ? nearest_whole((a[item] - b[item]) * (1 / TWO_PI)) : 0;
}

/* Apart from whole turns.  It stops counting beyond `of_interest`. */
static inline double distance_between(const Space *space, const double *a, const double *b, double of_interest)
{
    double largest = 0;
    for (int i = 0; i < space->items && largest <= of_interest; i++) {
        const double gap = a[i] - b[i] - TWO_PI * turns_between(space, a, b, i);
        largest = MAX(largest, fabs(gap) / scale_of(space, a, i));
    }
    return largest;
}

/* A direction that no symmetry is likely to single out. */
static inline double skew_direction(int item) { return sin(1 + 2.4 * item); }
