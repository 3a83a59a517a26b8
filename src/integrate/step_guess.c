/* First guesses of the step.  On the shared trajectory a poor one costs only time, since the run is then
 * judged. */
#include "integrate/step_guess.h"
#include "base/basics.h"

/* Hermite's septic misses a unit oscillation by (phase)^8 / (8! 2^8) in the middle of an interval. */
static const double SEPTIC_ERROR = 1 / (40320.0 * 256);

bool step_is_stable(const Method *method, const Scales *scales, double step)
{
    return scales->frequency * step <= method->stable_swing && scales->decay * step <= method->stable_decay;
}

static double eighth_root(double x) { return sqrt(sqrt(sqrt(x))); }

/* A pace is a sum of rates, and so overstates each: at the reference phase the error is still about the
 * reference tolerance.  The benchmark `misses` checks that. */
double interpolation_phase(double tolerance, double sampling)
{
    const double reference_tolerance = 1e-6;
    const double reference_phase = 1.6;
    const double tightest = 1e-8; /* what the manual promises of values between samples */
    const double loosest = 3e-6;  /* beyond it an interval can hold two turning points */
    return sampling * reference_phase * eighth_root(clamp(tolerance, tightest, loosest) / reference_tolerance);
}

double error_rate(const Method *method, const Scales *scales)
{
    const double decay_weight = 0.6; /* a decay leaves less error than a swing of the same rate */
    return fmax(1, scales->overtone) *
           sqrt(square(scales->frequency) + square(method->sharpness_weight * scales->sharpness) +
                square(decay_weight * scales->decay));
}

/* The error if rate x step were 1.  Observers report ratios, so they hold a small motion to the step of a
 * sizeable one. */
static double error_scale(const Method *method, const Scales *scales, double sampling)
{
    const double least_amplitude = sampling ? 0.3 : 1e-3;
    const double phase_covered = 1 + error_rate(method, scales) * scales->memory;
    return method->error_constant * MAX(scales->amplitude, least_amplitude) * phase_covered;
}

static double step_for(const Method *method, const Scales *scales, double tolerance, double sampling)
{
    const double phase = pow(tolerance / error_scale(method, scales, sampling), 1.0 / method->order);
    const double longest =
        sampling ? MIN(method->longest, interpolation_phase(tolerance, sampling)) : method->longest;
    return MIN(phase / error_rate(method, scales), longest / pace_of(scales));
}

/* High order needs a smooth force, and strong damping would hold rkn12 to short steps. */
static bool suits_rkn12(const Scales *scales, bool has_drag)
{
    const bool is_smooth = !scales->order_limit && !scales->has_features;
    return !has_drag && !scales->has_own_dampings && is_smooth && scales->decay <= 2 * scales->frequency;
}

double guess_step(const Method **method, const Scales *scales, bool has_drag, bool allows_rkn12,
                  double tolerance, double sampling)
{
    if (!*method && has_drag) *method = &dop853; /* a splitting method takes no force of velocity */
    if (*method) return step_for(*method, scales, tolerance, sampling);
    static const Method *const candidates[] = {&dop853, &split6, &split8, &rkn12};
    double best = 0;
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        double step = step_for(candidates[i], scales, tolerance, sampling);
        if (candidates[i] == &rkn12) /* the series of its exponentials must hold for the companion too */
            step = allows_rkn12 && suits_rkn12(scales, has_drag)
                       ? MIN(step, 1 / (companion_step_ratio(&rkn12) * scales->decay))
                       : 0;
        if (!*method || step / candidates[i]->cost > best / (*method)->cost) {
            best = step;
            *method = candidates[i];
        }
    }
    return best;
}

const Method *fastest_for_given_step(const Scales *scales, bool has_drag)
{
    const bool is_overdamped = scales->decay > 2 * scales->frequency;
    return has_drag || is_overdamped ? &dop853 : &split8;
}

const Method *fastest_local_method(const Scales *scales, bool has_drag)
{
    return suits_rkn12(scales, has_drag) ? &rkn12 : &dop853;
}

/* The error estimate is blind to a motion smaller than the tolerance, and to the linear model beside it.  The
 * longest step keeps the first stable and lets both be interpolated. */
Leg guess_local_leg(const Method *method, const Scales *scales, double duration, double tolerance,
                    double sampling)
{
    Scales of_one_step = *scales;
    of_one_step.memory = 0;
    of_one_step.decay -= scales->fading_decay; /* it comes with a large motion, which the estimate sees */
    double longest = method->longest / (scales->frequency + of_one_step.decay);
    if (method == &rkn12) longest = MIN(longest, 1 / scales->decay); /* for the series of its exponentials */
    if (sampling) {
        longest = MIN(longest, eighth_root(tolerance / SEPTIC_ERROR) / scales->frequency);
        longest = MIN(longest, interpolation_phase(tolerance, sampling) / pace_of(&of_one_step));
    }
    const double step = step_for(method, &of_one_step, tolerance, sampling);
    return (Leg){.step = MIN(MIN(step, longest), duration),
                 .duration = duration,
                 .tolerance = tolerance,
                 .longest_step = longest};
}
