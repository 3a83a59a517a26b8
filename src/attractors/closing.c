/* Newton's method: runs the segments, and applies the corrections. */
#include "attractors/closing.h"

static const double VALUE_STEP = 1e-5; /* of the span, for a central difference */

void closer_create(Closer *closer, const Solver *solver, Arena *arena)
{
    *closer = (Closer){0};
    probe_create(&closer->probe, solver, arena);
    const Space *space = &closer->probe.space;
    closer->work = TAKE(arena, double, (size_t)(3 * space->items + 2) * (size_t)width_of(space));
}

static bool reserve(Closer *closer, int nodes)
{
    Probe *probe = &closer->probe;
    if (nodes > closer->capacity) {
        const size_t rows = 2 * (size_t)nodes * (size_t)probe->space.items;
        closer->ends = TAKE(probe->arena, double, rows);
        closer->rates = TAKE(probe->arena, double, rows);
        closer->by_value = TAKE(probe->arena, double, rows);
        closer->jacobians = TAKE(probe->arena, double, rows *(size_t)probe->space.items);
        closer->pivots = TAKE(probe->arena, double, rows *(size_t)width_of(&probe->space));
        closer->capacity = probe->arena->failed ? 0 : 2 * nodes;
    }
    return closer->capacity && cycle_resize(probe, &closer->correction, nodes) &&
           cycle_resize(probe, &closer->tangent, nodes);
}

Fault vary_to(const System *system, const Variation *variation, double value)
{
    for (int i = 0; i < variation->count; i++) variation->point->values[variation->slot + i] = value;
    if (system->model->follow) system->model->follow(system, variation->point, variation->parameter);
    return system->model->prepare(system, variation->point);
}

bool closer_adopt(Closer *closer, Cycle *cycle)
{
    const System *system = closer->probe.solver->system;
    if (closer->variation.point && vary_to(system, &closer->variation, cycle->value).why) return false;
    if (cycle->drive_cycles)
        cycle->period = cycle->drive_cycles * closer->probe.point->coefficient[system->drive_period];
    return true;
}

static bool run_at_value(Closer *closer, Cycle shifted, double shift, double *ends)
{
    shifted.value += shift;
    if (!closer_adopt(closer, &shifted)) return false;
    Segments segments = segments_of(&shifted);
    segments.to = ends;
    return probe_run(&closer->probe, &segments);
}

static bool find_change_by_value(Closer *closer, const Cycle *cycle)
{
    const double step =
        VALUE_STEP * clamp(fabs(cycle->value), 1e-2 * closer->variation.span, 1e2 * closer->variation.span);
    if (!run_at_value(closer, *cycle, step, closer->by_value) ||
        !run_at_value(closer, *cycle, -step, closer->ends))
        return false;
    for (int i = 0; i < cycle->nodes * closer->probe.space.items; i++)
        closer->by_value[i] = (closer->by_value[i] - closer->ends[i]) / (2 * step);
    return true;
}

bool closer_linearise(Closer *closer, Cycle *cycle)
{
    if (!reserve(closer, cycle->nodes) || !closer_adopt(closer, cycle)) return false;
    Segments segments = segments_of(cycle);
    segments.to = closer->ends;
    segments.jacobians = closer->jacobians;
    closer->steps = probe_run(&closer->probe, &segments);
    if (!cycle->drive_cycles) probe_rates_at(&closer->probe, cycle->nodes, closer->ends, closer->rates);
    return closer->steps;
}

static double size_of_correction(const Closer *closer, const Cycle *cycle)
{
    const Space *space = &closer->probe.space;
    const Cycle *change = &closer->correction;
    double size =
        fabs(change->period) + (closer->variation.point ? fabs(change->value) / closer->variation.span : 0);
    for (int k = 0; k < cycle->nodes; k++) {
        const double at_node = size_of_change(space, node_of(space, cycle, k), node_of(space, change, k));
        if (isnan(at_node) || at_node > size) size = at_node;
    }
    return size;
}

bool close_cycle(Closer *closer, Cycle *cycle, const Goal *goal, Closure *closure)
{
    *closure = (Closure){0};
    double before = INFINITY;
    while (closure->iterations < goal->most_iterations) {
        /* The change by the value is costly, and hardly alters after the first correction. */
        const bool renews = goal->constraint && closure->iterations < 2;
        if (renews && !(reserve(closer, cycle->nodes) && find_change_by_value(closer, cycle))) return false;
        if (!closer_linearise(closer, cycle) ||
            !find_correction(closer, cycle, goal->constraint, &closure->residual))
            return false;
        const double size = size_of_correction(closer, cycle);
        if (closure->iterations < 2) closure->correction[closure->iterations] = size;
        closure->iterations++;
        if (!(size <= goal->largest_correction)) return false;
        cycle_move(&closer->probe.space, cycle, 1, &closer->correction);
        /* Near a singular orbit, or over a kink, the noise of the steps sets a floor. */
        const bool has_levelled = size > before / 2 && size <= 100 * goal->accuracy;
        if (size <= goal->accuracy || has_levelled) return closer_adopt(closer, cycle);
        before = size;
    }
    return false;
}

double correct_again(Closer *closer, Cycle *cycle, double *residual)
{
    if (!find_correction(closer, cycle, NULL, residual)) return NAN;
    const double size = size_of_correction(closer, cycle);
    if (size < 1) cycle_move(&closer->probe.space, cycle, 1, &closer->correction);
    return size;
}
