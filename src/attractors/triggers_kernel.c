/* The tests after a step, for a vector of lanes at a time. */
#include "attractors/plane.h"
#include "attractors/triggers.h"
#include "lanes/real.h"

INLINE real item_in(const Space *space, const States *states, int vector, int item)
{
    return item < space->second_order ? vector_in(states->q, vector)[item]
                                      : vector_in(states->v, vector)[item - space->second_order];
}

INLINE real nearest_whole_turns(real angle)
{
    const double rounder = 0x1.8p52;
    return TWO_PI * ((angle * (1 / TWO_PI) + rounder) - rounder);
}

typedef struct {
    real distance;        /* as size_of_change() measures it */
    real turn;            /* of the fastest angle */
    real height, climbed; /* above the nearest image of the plane, and in this step */
} Move;

INLINE Move move_of(const Space *space, const Driver *driver, int vector, const real *plane)
{
    Move move = {splat(0), splat(1e-100), splat(0), splat(0)};
    for (int i = 0; i < space->items; i++) {
        const real now = item_in(space, &driver->flow.now, vector, i);
        const real change = now - item_in(space, &driver->before, vector, i);
        real offset = now - plane[i];
        if (space->is_angle[i]) {
            offset -= nearest_whole_turns(offset);
            move.turn = larger(magnitude(change), move.turn);
        } else {
            move.distance = larger(magnitude(change) / (1 + magnitude(now)), move.distance);
        }
        move.height += plane[space->items + i] * offset;
        move.climbed += plane[space->items + i] * change;
    }
    move.distance = larger(move.turn, move.distance);
    return move;
}

INLINE real observable_of(const Triggers *triggers, Rows rows, int vector)
{
    real sum = splat(0);
    for (int i = 0; i < triggers->space->size; i++) sum += triggers->observable[i] * vector_in(rows, vector)[i];
    return sum;
}

/* Returns where it has turned so near a record that the turning point must be located. */
INLINE mask follow_observable(const Triggers *triggers, const Driver *driver, int vector, real *own)
{
    const real dt = *vector_in(driver->interval, vector);
    const real first = observable_of(triggers, driver->before.q, vector);
    const real last = observable_of(triggers, driver->flow.now.q, vector);
    const real first_rate = observable_of(triggers, driver->before.v, vector);
    const real last_rate = observable_of(triggers, driver->flow.now.v, vector);
    /* The trapezoid rule with Euler and Maclaurin's first correction. */
    own[OBSERVABLE_INTEGRAL] += dt * (0.5 * (first + last) + dt * (1. / 12) * (first_rate - last_rate));
    own[OBSERVABLE_LEAST] = smaller(last, own[OBSERVABLE_LEAST]);
    own[OBSERVABLE_MOST] = larger(last, own[OBSERVABLE_MOST]);
    const real reach = 0.5 * dt * (magnitude(first_rate) + magnitude(last_rate));
    return (first_rate * last_rate < 0) & ((larger(first, last) + reach > own[OBSERVABLE_MOST]) |
                                           (smaller(first, last) - reach < own[OBSERVABLE_LEAST]));
}

static Triggered find_triggered(const Triggers *triggers, const Driver *driver)
{
    Triggered found = {0};
    for (int vector = 0; vector < driver->flow.now.vectors; vector++) {
        const int first_lane = vector * LANES;
        const real interval = *vector_in(driver->interval, vector);
        const real time = *vector_in(driver->flow.now.time, vector);
        const mask moved = interval > 0;
        real *own = vector_in(triggers->rows, vector);
        own[STEPS_TAKEN] += pick(moved, splat(1), splat(0));
        found.due |= lanes_in(moved & ((own[STEPS_TAKEN] >= own[STEP_ALARM]) | (time >= own[TIME_ALARM])))
                     << first_lane;
        if (triggers->space->drive_period) continue;

        const Move move = move_of(triggers->space, driver, vector, own + PLANE_ITEMS);
        own[LONGEST_MOVE] = pick(moved, larger(move.distance, own[LONGEST_MOVE]), own[LONGEST_MOVE]);
        found.slow |= lanes_in(moved & (move.distance < triggers->short_move) & (time >= own[SLOW_FROM]))
                      << first_lane;
        found.crossed |= lanes_in(moved & (move.height >= 0) & (move.height < move.climbed)) << first_lane;
        if (triggers->observable)
            found.turned |= lanes_in(moved & follow_observable(triggers, driver, vector, own)) << first_lane;
        if (!triggers->control) continue;
        real *next = vector_in(triggers->control->record, vector) + LOCAL_NEXT_STEP;
        *next = pick(moved, smaller(LONGEST_TURN * interval / move.turn, *next), *next);
    }
    return found;
}

const TriggerKernel KERNEL(trigger_kernel) = find_triggered;
