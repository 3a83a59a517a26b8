/* Sets up each lane's leg under local control, and names the reason when one fails. */
#include "integrate/local_control.h"
#include "base/basics.h"
#include <float.h>

/* A motion can keep its step tiny without ever losing it.  It may take this many tries, and this many more for
 * each step that was expected. */
static const double SPARE_TRIES = 1e5;
static const double TRIES_FOR_A_PLANNED_STEP = 300;

DECLARE_KERNELS(TryKernel, try_kernel);
DECLARE_KERNELS(LocalMethod, local_dop853);
DECLARE_KERNELS(LocalMethod, local_rkn12);

static void begin_leg(Controller *controller, Driver *driver, int lane, const Leg *leg)
{
    const Rows record = ((LocalControl *)controller)->record;
    const double step = MAX(leg->step, DBL_MIN); /* a step of zero would mark the lane as idle */
    if (!leg->continues) {
        *cell(record, LOCAL_NEXT_STEP, lane) = MIN(step, leg->longest_step);
        *cell(driver->flow.rejected, 0, lane) = 0;
        *cell(record, LOCAL_TRIES_LEFT, lane) = SPARE_TRIES;
    }
    *cell(record, LOCAL_LONGEST_STEP, lane) = leg->longest_step;
    *cell(record, LOCAL_END, lane) = flow_time(&driver->flow, lane) + leg->duration;
    *cell(record, LOCAL_TOLERANCE, lane) = leg->tolerance;
    *cell(record, LOCAL_TRIES_LEFT, lane) += TRIES_FOR_A_PLANNED_STEP * leg->duration / step;
}

static void halt(Controller *controller, int lane)
{
    *cell(((LocalControl *)controller)->record, LOCAL_NEXT_STEP, lane) = 0;
}

static Advance advance(Controller *controller, Driver *driver)
{
    LocalControl *control = (LocalControl *)controller;
    LaneSet failed = 0;
    const Advance done = control->try_step(control, driver, &failed);
    driver->retimed = ~0U;
    EACH_LANE(lane, failed) {
        const bool bounded = *cell(control->record, LOCAL_TRIAL_SIZE, lane) < LARGEST_STATE;
        driver->outcome[lane] = bounded ? STATUS_UNRESOLVED : STATUS_DIVERGED;
    }
    return done;
}

void local_control_create(LocalControl *control, const System *system, Arena *arena)
{
    static const TryKernel *const kernels[] = KERNELS(try_kernel);
    *control = (LocalControl){
        .controller = {.begin_leg = begin_leg, .advance = advance, .halt = halt},
        .try_step = *kernels[system->isa],
        .record = rows_take(arena, system->isa, LOCAL_ITEMS),
    };
    for (int term = 0; term < DOP853_DENSE_TERMS; term++)
        control->dop853_dense[term] = nystrom_row(&dop853_tableau, dop853_dense_terms[term]);
}

void local_control_set_longest_step(LocalControl *control, int lane, double step)
{
    *cell(control->record, LOCAL_LONGEST_STEP, lane) = step;
    *cell(control->record, LOCAL_NEXT_STEP, lane) = MIN(*cell(control->record, LOCAL_NEXT_STEP, lane), step);
}

void local_control_begin(LocalControl *control, Driver *driver)
{
    static const LocalMethod *const with_dop853[] = KERNELS(local_dop853);
    static const LocalMethod *const with_rkn12[] = KERNELS(local_rkn12);
    Flow *flow = &driver->flow;
    assert(flow->method == &dop853 || flow->method == &rkn12);
    if (flow->method == &rkn12 && driver->options.looks_back && !control->has_rkn12_dense) {
        for (int k = 1; k < MAX_DEGREE; k++)
            control->rkn12_dense[k - 1] = rkn12_dense_row(RKN12_DENSE_NODES[k]);
        control->has_rkn12_dense = true;
    }
    control->method = (flow->method == &dop853 ? with_dop853 : with_rkn12)[flow->system->isa];
    control->controller.interpolate = control->method->interpolate;
    flow->estimates_error = true;
    rows_clear(control->record);
    driver->controller = &control->controller;
}
