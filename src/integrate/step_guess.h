/* What step a motion needs, judged from its scales before any run.  docs/methods.md has the formulas.
 *
 * `sampling` is 0 if nothing interpolates between steps.  Otherwise it says how far apart the samples may be, 1
 * being the usual. */
#pragma once
#include "integrate/driver.h"

/* The fastest rate at which anything in the motion changes. */
static inline double pace_of(const Scales *scales)
{
    return scales->frequency + scales->decay + scales->sharpness;
}

/* A method's error goes as (this rate x step)^order. */
double error_rate(const Method *method, const Scales *scales);
/* The most pace x interval at which interpolation keeps to the tolerance. */
double interpolation_phase(double tolerance, double sampling);
bool step_is_stable(const Method *method, const Scales *scales, double step);

/* The step expected to meet a tolerance on the whole run.  If *method is NULL, it gets the cheapest one. */
double guess_step(const Method **method, const Scales *scales, bool has_drag, bool allows_rkn12,
                  double tolerance, double sampling);
/* What `fastest` means where the study gives the step. */
const Method *fastest_for_given_step(const Scales *scales, bool has_drag);
/* What it means under local control. */
const Method *fastest_local_method(const Scales *scales, bool has_drag);
/* A leg under local control. */
Leg guess_local_leg(const Method *method, const Scales *scales, double duration, double tolerance,
                    double sampling);
