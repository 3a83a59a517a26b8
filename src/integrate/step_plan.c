/* Lays out a point's steps and samples. */
#include "integrate/step_plan.h"
#include "base/basics.h"

/* Limits on pace x time. */
static const double OBSERVED_PHASE = 0.9; /* between samples of a given step: interpolation is good to 1e-8 */
static const double UNOBSERVED_PHASE = 2; /* between looks at the sharpness, and between fresh sines */

enum { MAX_STRIDE = 64 };
enum { LARGEST_FOR_RKN12 = 4 }; /* in equal steps; beyond it the stages cost twice what a splitting's do */

static double sample_phase(const StepPlan *plan)
{
    return plan->sampling ? plan->sampling * OBSERVED_PHASE : UNOBSERVED_PHASE;
}

double plan_widest_step(const StepPlan *plan)
{
    return plan_step(plan) * (plan->control == CONTROL_GLOBAL ? companion_step_ratio(plan->method) : 1);
}

static int choose_stride(const StepPlan *plan)
{
    /* The companion of a high-order method keeps in step only at a stride of one. */
    if (plan->control != CONTROL_FIXED && plan->method != &rk4) return 1;
    const double pace = pace_of(&plan->scales);
    int stride = 1;
    while (stride < plan->longest_stride && 2L * stride <= plan->steps &&
           2 * stride * plan_step(plan) * pace <= sample_phase(plan))
        stride *= 2;
    return stride;
}

/* Sines that are good to 5e-9 leave about this error, which grows with the phase that the motion covers. */
static double low_precision_error(const Scales *scales)
{
    return 2e-9 * (50 + scales->frequency * scales->memory);
}

void plan_lay_out(StepPlan *plan, double steps)
{
    const bool below_rounding =
        plan->control == CONTROL_LOCAL && plan->point->tolerance < SMALLEST_LOCAL_TOLERANCE;
    if (!(steps <= MAX_STEPS) || below_rounding) {
        plan->status = plan->control == CONTROL_FIXED ? STATUS_INVALID : STATUS_UNCONVERGED;
        return;
    }
    plan->steps = MAX(1, (int64_t)steps);
    plan->stride = choose_stride(plan);
    if (plan->control == CONTROL_GLOBAL) {
        const int between_checks = MAX(plan->stride, plan->method->fine_steps);
        plan->steps = divide_up(plan->steps, between_checks) * between_checks;
        plan->low_precision_companion =
            !plan->attempts && plan->point->tolerance > low_precision_error(&plan->scales);
    }
    plan->carries_sines =
        plan->method == &rk4 && pace_of(&plan->scales) * plan_widest_step(plan) <= CARRIED_PHASE;
}

bool plan_is_outpaced(const StepPlan *plan)
{
    const double pace = pace_of(&plan->scales);
    const bool for_its_stride =
        plan->stride > 1 && pace * plan->stride * plan_step(plan) > PACE_MARGIN * sample_phase(plan);
    const bool for_its_sines =
        plan->carries_sines && pace * plan_widest_step(plan) > PACE_MARGIN * CARRIED_PHASE;
    return for_its_stride || for_its_sines;
}

static void plan_given_step(StepPlan *plan)
{
    const Point *point = plan->point;
    if (!plan->method) plan->method = fastest_for_given_step(&plan->scales, point->has_drag);
    plan_lay_out(plan, whole_steps_in(point->duration, point->step));
    if (plan->status == STATUS_PENDING && !step_is_stable(plan->method, &plan->scales, plan_step(plan)))
        plan->status = STATUS_DIVERGED;
}

static void plan_checked_steps(StepPlan *plan, bool allows_rkn12)
{
    const Point *point = plan->point;
    const Method *method = plan->method;
    const double step =
        guess_step(&method, &plan->scales, point->has_drag, allows_rkn12, point->tolerance, plan->sampling);
    plan->method = method;
    plan->control = CONTROL_GLOBAL;
    plan_lay_out(plan, ceil(point->duration / step));
}

void plan_without_rkn12(StepPlan *plan)
{
    plan->method = NULL;
    plan->attempts = 0;
    plan->setbacks = 0;
    plan->last_error = INFINITY;
    plan_checked_steps(plan, false);
    plan->first_steps = plan->steps;
}

StepPlan plan_steps(const Solver *solver, Point *point, double sampling)
{
    const System *system = solver->system;
    StepPlan plan = {.point = point,
                     .scales = system->model->scales(system, point),
                     .sampling = sampling,
                     .method = solver->method,
                     .longest_stride = sampling && system->longest_observed_stride
                                           ? system->longest_observed_stride
                                           : MAX_STRIDE,
                     .last_error = INFINITY};
    if (solver->local_control) {
        if (!plan.method) plan.method = fastest_local_method(&plan.scales, point->has_drag);
        const Leg leg = guess_local_leg(plan.method, &plan.scales, point->duration, point->tolerance, sampling);
        plan.control = CONTROL_LOCAL;
        plan.longest_step = leg.longest_step;
        plan_lay_out(&plan, ceil(point->duration / leg.step));
    } else if (point->tolerance > 0) {
        /* Its steps are too long to interpolate between, so it is for runs that nothing watches. */
        plan_checked_steps(&plan, system->size <= LARGEST_FOR_RKN12 && !sampling);
    } else {
        plan_given_step(&plan);
    }
    if (plan.scales.is_singular) plan.status = STATUS_DIVERGED;
    plan.first_steps = plan.steps;
    return plan;
}

StepPlan plan_refined(const StepPlan *plan, Point *twin)
{
    StepPlan refined = {
        .point = twin, .scales = plan->scales, .method = plan->method, .longest_stride = MAX_STRIDE};
    double refinement = 2;
    if (plan->control == CONTROL_LOCAL) {
        const double tightening = 100;
        refinement = pow(tightening, 1.0 / plan->method->order);
        twin->tolerance = MAX(twin->tolerance / tightening, SMALLEST_LOCAL_TOLERANCE);
        refined.control = CONTROL_LOCAL;
        refined.longest_step = plan->longest_step / refinement;
    }
    plan_lay_out(&refined, ceil(refinement * (double)plan->steps));
    return refined;
}

double plan_nominal_seconds(const StepPlan *plan, const System *system)
{
    const double with_error_control = 1.6; /* a companion run, or estimates and rejected steps */
    return nominal_seconds(system, plan->method, (double)plan->steps) *
           (plan->control == CONTROL_FIXED ? 1 : with_error_control);
}
