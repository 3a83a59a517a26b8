/* GSL's adaptive rk8pd. The setting is its absolute tolerance. GSL is under the GPL: link it only here. */
#include "equations.h"
#include "timing.h"
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <string.h>

/* The chain's three linear modes, stepped from sample to sample by an exact recurrence that needs no sine. */
typedef struct {
    double mode[3], change[3], curvature[3], error;
    int next_sample;
} Tracker;

static Tracker start_tracker(Point point)
{
    Tracker tracker = {.next_sample = 1};
    for (int i = 0; WORKLOAD == CHAIN && i < 3; i++) {
        double sine = sin(sqrt(mode_stiffness(point, i)) * SAMPLE_INTERVAL / 2);
        tracker.curvature[i] = 4 * sine * sine;
        tracker.mode[i] = mode_amplitude(point, i);
        tracker.change[i] = tracker.curvature[i] * tracker.mode[i] / 2;
    }
    return tracker;
}

static inline void take_sample(Tracker *tracker, const double *angle)
{
    double *mode = tracker->mode;
    for (int i = 0; i < 3; i++) {
        tracker->change[i] -= tracker->curvature[i] * mode[i];
        mode[i] += tracker->change[i];
    }
    double linear[3] = {mode[0] - mode[1] + mode[2], mode[0] - 2 * mode[2], mode[0] + mode[1] + mode[2]};
    for (int i = 0; i < 3; i++) tracker->error = larger(tracker->error, fabs(angle[i] - linear[i]));
    tracker->next_sample++;
}

/* rk8pd has no dense output, so the samples within a step come from a quintic Hermite polynomial. */
static inline void track_step(Tracker *tracker, double from, double to, const double *before,
                              const double *after, const gsl_odeiv2_evolve *step)
{
    double h = to - from, inverse = 1 / h, c[3][6], angle[3];
    for (int i = 0; i < 3; i++) {
        c[i][0] = before[i];
        c[i][1] = h * step->dydt_in[i];
        c[i][2] = h * h / 2 * step->dydt_in[i + 3];
        double value = after[i] - c[i][0] - c[i][1] - c[i][2];
        double slope = h * step->dydt_out[i] - c[i][1] - 2 * c[i][2];
        double bend = h * h / 2 * step->dydt_out[i + 3] - c[i][2];
        c[i][3] = 10 * value - 4 * slope + bend;
        c[i][4] = -15 * value + 7 * slope - 2 * bend;
        c[i][5] = 6 * value - 3 * slope + bend;
    }
    while (tracker->next_sample * SAMPLE_INTERVAL <= to + 1e-12) {
        double z = (tracker->next_sample * SAMPLE_INTERVAL - from) * inverse;
        for (int i = 0; i < 3; i++)
            angle[i] = c[i][0] + z * (c[i][1] + z * (c[i][2] + z * (c[i][3] + z * (c[i][4] + z * c[i][5]))));
        take_sample(tracker, angle);
    }
}

static int gsl_derivative(double time, const double *state, double *rate, void *point)
{
    derivative(*(Point *)point, time, state, rate);
    return GSL_SUCCESS;
}

static void sweep(double tolerance, Result *results)
{
    Point point;
    gsl_odeiv2_system system = {gsl_derivative, NULL, STATE_SIZE, &point};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 0.1, tolerance, 0);
    for (int index = 0; index < POINTS; index++) {
        double *state = results[index].state, before[STATE_SIZE], time = 0, h = 0.1;
        point = grid_point(index);
        set_start(point, state);
        Tracker tracker = start_tracker(point);
        gsl_odeiv2_driver_reset(driver);
        while (time < DURATION) {
            double from = time;
            memcpy(before, state, sizeof before);
            if (gsl_odeiv2_evolve_apply(driver->e, driver->c, driver->s, &system, &time, DURATION, &h, state))
                abort();
            if (WORKLOAD == CHAIN) track_step(&tracker, from, time, before, state, driver->e);
        }
        results[index].linear_error = tracker.error;
    }
    gsl_odeiv2_driver_free(driver);
}

int main(int argc, char **argv) { return time_sweep(argc, argv, sweep); }
