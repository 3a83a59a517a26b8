/* Making, copying and changing orbits. */
#include "attractors/cycle.h"

static const double STEPS_OF_A_SEGMENT = 4;
static const double SAME_PLACE = 1e-5;                /* for two repeats to count as one orbit */
static const double MOST_JACOBIAN_ELEMENTS = 1 << 22; /* of all segments, which then need about 300 MB */

bool cycle_resize(Probe *probe, Cycle *cycle, int nodes)
{
    if (nodes > MAX_CYCLE_NODES || nodes * square(probe->space.items) > MOST_JACOBIAN_ELEMENTS) return false;
    if (nodes > cycle->capacity) {
        cycle->x = TAKE(probe->arena, double, 2 * (size_t)nodes * (size_t)probe->space.items);
        cycle->capacity = cycle->x ? 2 * nodes : 0;
    }
    cycle->nodes = nodes;
    return cycle->x;
}

/* All but the nodes. */
static bool take_after(Probe *probe, Cycle *to, const Cycle *from, int nodes)
{
    to->period = from->period;
    to->value = from->value;
    to->drive_cycles = from->drive_cycles;
    copy_numbers(to->turns, from->turns, probe->space.items);
    return cycle_resize(probe, to, nodes);
}

bool cycle_copy(Probe *probe, Cycle *to, const Cycle *from)
{
    if (!take_after(probe, to, from, from->nodes)) return false;
    copy_numbers(to->x, from->x, from->nodes * probe->space.items);
    return true;
}

/* Spare lanes cost nothing, and shorter segments take fewer steps.  In a large system, though, the algebra for
 * each node costs more than its steps. */
int nodes_for_steps(const Space *space, double steps)
{
    enum { WIDEST_VECTOR = 8, FEW_ITEMS = 8 };
    const int unit = space->items <= FEW_ITEMS ? WIDEST_VECTOR : 2;
    return unit * (int)clamp(ceil(steps / STEPS_OF_A_SEGMENT / unit), 1, (double)MAX_CYCLE_NODES / unit);
}

bool cycle_lay_out(Probe *probe, Cycle *cycle, const double *x, int nodes)
{
    const Space *space = &probe->space;
    const double length = cycle->period / nodes;
    if (!cycle_resize(probe, cycle, nodes)) return false;
    for (int k = 0; k < nodes; k++) {
        copy_numbers(node_of(space, cycle, k), k ? node_of(space, cycle, k - 1) : x, space->items);
        if (k && !probe_advance(probe, node_of(space, cycle, k), (k - 1) * length, length)) return false;
    }
    return true;
}

bool cycle_place_at(Probe *probe, const Cycle *cycle, double time, double *x)
{
    const double length = cycle->period / cycle->nodes;
    const int k = MIN((int)(time / length + 1e-9), cycle->nodes - 1);
    copy_numbers(x, node_of(&probe->space, cycle, k), probe->space.items);
    const double rest = time - k * length;
    return rest < 1e-9 * length || probe_advance(probe, x, k * length, rest);
}

bool cycle_remesh(Probe *probe, Cycle *to, const Cycle *from, int nodes)
{
    bool done = take_after(probe, to, from, nodes);
    for (int k = 0; done && k < nodes; k++)
        done = cycle_place_at(probe, from, from->period * k / nodes, node_of(&probe->space, to, k));
    return done;
}

static bool repeats_in(Probe *probe, const Cycle *cycle, int parts)
{
    const Space *space = &probe->space;
    double x[MAX_ITEMS];
    double turns[MAX_ITEMS];
    if (cycle->drive_cycles % parts) return false;
    for (int i = 0; i < space->items; i++) {
        turns[i] = cycle->turns[i] / parts;
        if (turns[i] != floor(turns[i])) return false;
    }
    if (!cycle_place_at(probe, cycle, cycle->period / parts, x)) return false;
    for (int i = 0; i < space->items; i++) x[i] -= cycle->x[i] + TWO_PI * turns[i];
    return size_of_change(space, cycle->x, x) < SAME_PLACE && turns_are_free(probe, cycle->x, turns);
}

/* Each new node lies no later than the old one of its number, so they are found from the last to the first. */
static bool keep_first_part(Probe *probe, Cycle *cycle, int parts)
{
    const Space *space = &probe->space;
    const int nodes = cycle->nodes % parts ? cycle->nodes : cycle->nodes / parts;
    for (int k = nodes - 1; nodes == cycle->nodes && k > 0; k--)
        if (!cycle_place_at(probe, cycle, cycle->period / parts * k / nodes, node_of(space, cycle, k)))
            return false;
    cycle->nodes = nodes;
    cycle->period /= parts;
    cycle->drive_cycles /= parts;
    for (int i = 0; i < space->items; i++) cycle->turns[i] /= parts;
    return true;
}

bool cycle_reduce(Probe *probe, Cycle *cycle, int most_repeats)
{
    int counted = cycle->drive_cycles;
    for (int i = 0; i < probe->space.items; i++) counted = MAX(counted, (int)fabs(cycle->turns[i]));
    for (int parts = counted ? counted : most_repeats; parts > 1; parts--)
        if (repeats_in(probe, cycle, parts)) return keep_first_part(probe, cycle, parts);
    return false;
}

bool cycle_doubled(Probe *probe, Cycle *to, const Cycle *from)
{
    const Space *space = &probe->space;
    if (!take_after(probe, to, from, 2 * from->nodes)) return false;
    for (int k = 0; k < to->nodes; k++)
        for (int i = 0; i < space->items; i++)
            node_of(space, to, k)[i] =
                node_of(space, from, k % from->nodes)[i] + (k < from->nodes ? 0 : TWO_PI * from->turns[i]);
    to->period *= 2;
    to->drive_cycles *= 2;
    for (int i = 0; i < space->items; i++) to->turns[i] *= 2;
    return true;
}

void cycle_move(const Space *space, Cycle *cycle, double factor, const Cycle *change)
{
    for (int i = 0; i < cycle->nodes * space->items; i++) cycle->x[i] += factor * change->x[i];
    cycle->period *= exp(factor * change->period);
    cycle->value += factor * change->value;
}

void cycle_scale(const Space *space, Cycle *change, double factor)
{
    for (int i = 0; i < change->nodes * space->items; i++) change->x[i] *= factor;
    change->period *= factor;
    change->value *= factor;
}

bool cycle_difference(Probe *probe, Cycle *change, const Cycle *from, const Cycle *to)
{
    if (!cycle_resize(probe, change, from->nodes)) return false;
    for (int i = 0; i < from->nodes * probe->space.items; i++) change->x[i] = to->x[i] - from->x[i];
    change->period = log(to->period / from->period);
    change->value = to->value - from->value;
    return true;
}
