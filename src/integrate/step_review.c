/* Judges a finished run under each kind of control.  The benchmark `misses` measures the margins here. */
#include "integrate/step_review.h"
#include "base/basics.h"

static const double ERROR_MARGIN = 2;   /* on Richardson's estimate, which holds only in the limit */
static const double ROUNDING = 4.4e-16; /* in a stage; so generous that the true rounding cannot cancel it */
enum { MAX_ATTEMPTS = 8, MAX_SETBACKS = 4, MAX_REFINEMENT = 64 };

static void conclude(StepPlan *plan, Status status, double trusted_until)
{
    plan->status = status;
    plan->trusted_until = trusted_until;
}

/* A kink of the third order costs RK4 less than its smooth error, and dominates that of higher orders. */
static int order_of(const StepPlan *plan)
{
    const int limit = plan->scales.order_limit;
    const Method *method = plan->method;
    if (limit && limit < method->order - 1) return limit;
    return method->sure_order ? method->sure_order : method->order;
}

/* Richardson's factor, unless the steps are so short that rounding, which no step lessens, makes the gap. */
static double gap_per_error(const StepPlan *plan)
{
    const double lost_in_rounding = 1e-16;
    const Method *method = plan->method;
    double growth = 1;
    double truncation = method->error_constant;
    for (int i = 0; i < method->order; i++) {
        if (i < order_of(plan)) growth *= companion_step_ratio(method);
        truncation *= error_rate(method, &plan->scales) * plan_step(plan);
    }
    const double factor = (growth - 1) / (plan->scales.order_limit ? 2 * ERROR_MARGIN : ERROR_MARGIN);
    return truncation < lost_in_rounding ? MIN(factor, 1) : factor;
}

static int steps_between_checks(const StepPlan *plan) { return MAX(plan->stride, plan->method->fine_steps); }

/* Roundings add up as a random walk.  Near an unstable balance those of the first e-folding count, and on a
 * return to it those of the energy.  The disturbances are factors, which keep any symmetry of the start. */
CompanionPlan plan_companion(const StepPlan *plan)
{
    const double gap_factor = gap_per_error(plan);
    const double allowed_gap = plan->point->tolerance * gap_factor;
    const double steps = (double)plan->steps;
    const double steps_to_grow = MIN(steps, 1 / (plan_step(plan) * pace_of(&plan->scales)));
    const double checks = steps / steps_between_checks(plan);
    const double in_a_step = ROUNDING * sqrt(plan->method->stages) * gap_factor;
    /* A run is lost once the gap is both a fair part of the motion and far beyond the tolerance. */
    const double lost_part_of_motion = 0.1;
    const double lost_multiple_of_allowed = 100;
    return (CompanionPlan){
        .allowed_gap = allowed_gap,
        .lost_gap = MAX(lost_part_of_motion * plan->scales.amplitude, lost_multiple_of_allowed * allowed_gap),
        .start_factor = 1 - in_a_step * sqrt(steps_to_grow),
        .speed_factor = 1 - in_a_step * sqrt(steps) / checks,
    };
}

/* The two runs round alike, so their gap cannot show this.  A sensitive motion magnifies it as much as it does
 * the method's own error. */
static double rounding_error(const StepPlan *plan, const Findings *findings, double truncation)
{
    const double of_a_position = 4e-16; /* relative, in each stage */
    const double of_a_frequency =
        4e-15; /* relative, from the coefficients and the sine; it adds up in the phase */
    const Method *method = plan->method;
    const Scales *scales = &plan->scales;
    const double rate = error_rate(method, scales);
    const double covered = 1 + rate * plan->point->duration;
    const double usual = method->error_constant * MAX(scales->amplitude, 1) * covered *
                         pow(rate * plan_step(plan), method->order);
    /* The usual error of a typed model is a rough guess, so not all that exceeds it comes from sensitivity. */
    const double most = scales->overtone ? 30 : INFINITY;
    const double magnified =
        scales->order_limit || plan->attempts == 1 ? 1 : clamp(truncation / usual, 1, most);
    return magnified * of_a_position * findings->largest_position * sqrt((double)plan->steps * method->stages) +
           of_a_frequency * scales->amplitude * scales->frequency * scales->memory;
}

/* Richardson's estimate, raised where the companion's error no longer follows the order and can be as small as
 * that of the run itself: where it steps over harmonics of the force, and where it strays so far that the gap
 * grows nonlinearly. */
static double truncation_error(const StepPlan *plan, double gap, double blur)
{
    const double smooth_blur = 0.17;
    const double linear_gap = 0.02;
    const double estimate = fmax(1, plan->scales.erratic) * gap / gap_per_error(plan);
    if (!plan->scales.has_harmonics) return estimate;
    const double for_harmonics =
        blur > smooth_blur ? MIN(estimate * pow(blur / smooth_blur, 4), ERROR_MARGIN * gap) : 0;
    const double for_straying = gap * MIN(1, plan->point->tolerance / linear_gap);
    return MAX(estimate, MAX(for_harmonics, for_straying));
}

typedef struct {
    bool lost; /* the run parted from its companion or blew up, so its error is unknown */
    double rounding, error;
    double blur; /* the step over the longest that resolves the motion and its samples */
} Estimate;

static Estimate estimate_run(const StepPlan *plan, const Findings *findings)
{
    Estimate estimate = {.lost = findings->outcome != STATUS_OK || !findings->bounded,
                         .error = INFINITY,
                         .blur = findings->sharpness * plan_widest_step(plan) / plan->method->sharpest};
    if (!estimate.lost) {
        const double truncation = truncation_error(plan, findings->widest_gap, estimate.blur);
        estimate.rounding = rounding_error(plan, findings, truncation);
        estimate.error = truncation + estimate.rounding;
    }
    if (plan->sampling) {
        const double widest_phase = PACE_MARGIN * interpolation_phase(plan->point->tolerance, plan->sampling);
        estimate.blur = MAX(estimate.blur, pace_of(&plan->scales) * plan_step(plan) / widest_phase);
    }
    return estimate;
}

/* How many times as many steps the next try should take. */
static double refinement_for(const StepPlan *plan, const Estimate *estimate)
{
    const double when_lost = 2.5;
    const double least = 1.1;
    const double most = 8;
    const double aimed_error = 0.6 * plan->point->tolerance;
    const double margin_on_blur = 1.2;
    if (estimate->lost) return when_lost;
    const double for_error = clamp(pow(estimate->error / aimed_error, 1.0 / order_of(plan)), least, most);
    return estimate->blur > 1 ? MAX(for_error, MIN(margin_on_blur * estimate->blur, most)) : for_error;
}

/* A try that gained little on the last is a setback, and a lost one counts for more. */
static int setbacks_in(const Estimate *estimate, double earlier_error)
{
    const double little_gain = 0.7;
    if (estimate->lost) return MAX_SETBACKS / 2;
    return estimate->blur <= 1 && estimate->error > little_gain * earlier_error;
}

static void review_global(StepPlan *plan, const Findings *findings)
{
    const double tolerance = plan->point->tolerance;
    const Estimate estimate = estimate_run(plan, findings);
    const double earlier_error = plan->last_error;
    plan->last_error = estimate.error;
    if (estimate.error <= tolerance && estimate.blur <= 1) {
        if (plan_is_outpaced(plan))
            plan_lay_out(plan, (double)plan->steps);
        else
            conclude(plan, STATUS_OK, INFINITY);
        return;
    }

    plan->setbacks += setbacks_in(&estimate, earlier_error);
    const double steps = ceil(refinement_for(plan, &estimate) * (double)plan->steps);
    const bool is_hopeful =
        plan->setbacks < MAX_SETBACKS && plan->attempts < MAX_ATTEMPTS && estimate.rounding < tolerance;
    if (is_hopeful && steps <= MIN(MAX_STEPS, MAX_REFINEMENT * (double)plan->first_steps)) {
        plan_lay_out(plan, steps);
    } else if (plan->method == &rkn12 && !estimate.lost) {
        /* Its error is much overstated, and with it the rounding.  A sharper estimate may yet pass. */
        plan_without_rkn12(plan);
    } else if (estimate.error <= tolerance) {
        conclude(plan, STATUS_UNRESOLVED, 0);
    } else {
        const double agreed_until = findings->checks_passed * steps_between_checks(plan) * plan_step(plan);
        const bool is_above_rounding = rounding_error(plan, findings, 0) < tolerance;
        conclude(plan, STATUS_UNCONVERGED, is_above_rounding ? MIN(agreed_until, plan->point->duration) : 0);
    }
}

static void review_fixed(StepPlan *plan, const Findings *findings)
{
    if (plan_is_outpaced(plan))
        plan_lay_out(plan, (double)plan->steps);
    else if (!findings->bounded)
        conclude(plan, STATUS_DIVERGED, 0);
    else if (findings->sharpness * plan_step(plan) > plan->method->sharpest)
        conclude(plan, STATUS_UNRESOLVED, 0);
    else
        conclude(plan, STATUS_OK, INFINITY);
}

/* The controller has judged every step already. */
static void review_local(StepPlan *plan, const Findings *findings)
{
    conclude(plan, findings->outcome, findings->outcome == STATUS_OK ? INFINITY : findings->time_reached);
}

void plan_review(StepPlan *plan, const Findings *findings)
{
    plan->attempts++;
    if (findings->bounded || plan->control == CONTROL_FIXED)
        plan->scales.sharpness = MAX(plan->scales.sharpness, findings->sharpness);
    switch (plan->control) {
    case CONTROL_FIXED: review_fixed(plan, findings); break;
    case CONTROL_GLOBAL: review_global(plan, findings); break;
    case CONTROL_LOCAL: review_local(plan, findings); break;
    }
}
