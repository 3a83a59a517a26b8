/* Chooses the method and the stride of an approach. */
#include "attractors/stepping.h"
#include "base/basics.h"
#include "integrate/step_plan.h"

static const double LONGEST_PHASE = 2; /* pace x the time from one look to the next */
enum { MAX_STRIDE = 64, STRIDE_FACTOR = 4 };

static void plan_equal_steps(Stepping *stepping, const Point *point)
{
    const Scales *scales = &stepping->scales;
    const double step = point->step;
    if (!stepping->method) stepping->method = fastest_for_given_step(scales, point->has_drag);
    stepping->stride = 1;
    while (stepping->stride < MAX_STRIDE &&
           STRIDE_FACTOR * stepping->stride * step * pace_of(scales) <= LONGEST_PHASE)
        stepping->stride *= STRIDE_FACTOR;
    const double longest_turn =
        stepping->stride > 1 ? PACE_MARGIN * LONGEST_PHASE / stepping->stride : stepping->method->sharpest;
    stepping->speed_limit = longest_turn / step;
    if (scales->is_singular || !step_is_stable(stepping->method, scales, step))
        stepping->status = STATUS_DIVERGED;
    else if (scales->sharpness * step > stepping->method->sharpest)
        stepping->status = STATUS_UNRESOLVED;
}

/* Without a drive, no step may pass a plane twice.  That is made sure of only for angles. */
static bool may_take_long_steps(const System *system)
{
    bool may = system->is_angle;
    for (int i = 0; may && i < system->size; i++) may = system->is_angle[i];
    return may || system->model->is_driven;
}

Stepping plan_stepping(const Solver *solver, const Point *point, double *start, double max_time,
                       double sharpness)
{
    Point lasting = *point;
    lasting.start = start;
    lasting.duration = max_time;
    Stepping stepping = {.scales = solver->system->model->scales(solver->system, &lasting),
                         .method = solver->method};
    stepping.scales.sharpness = MAX(stepping.scales.sharpness, sharpness);
    stepping.for_orbits =
        solver->method == &dop853 ? &dop853 : fastest_local_method(&stepping.scales, point->has_drag);
    if (point->step > 0)
        plan_equal_steps(&stepping, point);
    else
        stepping.method = may_take_long_steps(solver->system) ? stepping.for_orbits : &dop853;
    return stepping;
}

void divide_leg(const Stepping *stepping, double longest_step, Leg *leg)
{
    leg->steps = stepping->stride * (int64_t)whole_steps_in(leg->duration, stepping->stride * longest_step);
    leg->step = leg->duration / (double)leg->steps;
}
