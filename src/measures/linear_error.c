/* `linear_error`: its descriptors.  linear_error_kernel.c does the watching. */
#include "measures/linear_error.h"
#include "base/basics.h"
#include "integrate/trajectory.h"
#include "system/two_laws.h"

#define TOLERANCES                                                                                     \
    [TOL_ABS] = {"tol_abs", POSITION_UNITS, "the error that ends t_valid_abs", .preset = {"0.01"},     \
                 .bound = POSITIVE},                                                                   \
    [TOL_REL] = {"tol_rel", "1", "the fraction of err_scale that ends t_valid_rel", .preset = {"0.1"}, \
                 .bound = POSITIVE}

static const Setting options[] = {TOLERANCES, {0}};
static const Setting typed_options[] = {
    TOLERANCES,
    [COMPARED] = {"of", NULL, "the coordinates that are compared; all if left out", .kind = WORD_SET,
                  .words_from = COORDINATE_NAMES},
    {0},
};

static const Setting chain_options[] = {
    TOLERANCES,
    [AGAINST] = {"against", NULL, "the spring law that takes the linear model's place", .preset = {"linear"},
                 .kind = WORD, .words_from = LAW_NAMES, .is_recent = true},
    {0},
};

static const Variable variables[] = {
    [ERR_MAX] = {"err_max", POSITION_UNITS, "largest error of the linear model"},
    [ERR_REL] = {"err_rel", "1", "largest relative error of the linear model"},
    [ERR_RMS] = {"err_rms", POSITION_UNITS, "root mean square error of the linear model"},
    [ERR_SCALE] = {"err_scale", POSITION_UNITS, "largest displacement in the linear model"},
    [T_VALID_ABS] = {"t_valid_abs", TIME_UNITS, "time until the error first exceeds tol_abs"},
    [T_VALID_REL] = {"t_valid_rel", TIME_UNITS, "time until the relative error first exceeds tol_rel"},
    {0},
};

static const char *doubt(const System *system, const Point *point, Settings given)
{
    (void)system;
    if (point->tolerance <= 0.1 * fmin(setting(given, TOL_ABS), setting(given, TOL_REL))) return NULL;
    return "the solver's own error may end t_valid_abs or t_valid_rel; make the tolerance a tenth of tol_abs "
           "and tol_rel, or less";
}

static const Variable law_variables[] = {
    [ERR_MAX] = {"err_max", POSITION_UNITS, "largest error of the other spring law"},
    [ERR_REL] = {"err_rel", "1", "largest relative error of the other spring law"},
    [ERR_RMS] = {"err_rms", POSITION_UNITS, "root mean square error of the other spring law"},
    [ERR_SCALE] = {"err_scale", POSITION_UNITS, "largest displacement under the other spring law"},
    [T_VALID_ABS] = {"t_valid_abs", TIME_UNITS, "time until the error first exceeds tol_abs"},
    [T_VALID_REL] = {"t_valid_rel", TIME_UNITS, "time until the relative error first exceeds tol_rel"},
    {0},
};

DECLARE_KERNELS(Observer, linear_error_observer);
DECLARE_KERNELS(Observer, law_error_observer);

/* Another law has no exact solution, so it needs a run of its own, beside the true motion. */
static bool compare_laws(const Batch *batch)
{
    static const Observer *const observers[] = KERNELS(law_error_observer);
    const System *system = batch->solver->system;
    const Watch watch = {.observer = observers[system->isa], .slots = batch->slots};
    Arena arena = {0};
    TwoLaws laws;
    two_laws_create(&laws, system, (int)setting(options_of(batch->slots, batch->points[0]), AGAINST), &arena);
    Solver solver = *batch->solver;
    solver.system = &laws.both;
    Point *points = TAKE(&arena, Point, batch->count);
    StepPlan *plans = TAKE(&arena, StepPlan, batch->count);
    for (int i = 0; !arena.failed && i < batch->count; i++) {
        points[i] = two_laws_point(&laws, batch->points[i], &arena);
        if (!arena.failed) plans[i] = plan_steps(&solver, &points[i], watch.observer->sampling);
    }
    const bool done = !arena.failed && follow(&solver, plans, batch->count, &watch, 1);
    for (int i = 0; done && i < batch->count; i++)
        point_flag(batch->points[i], worse_status(points[i].status, plans[i].status));
    arena_free(&arena);
    return done;
}

static void adapt(Measure *own, Settings given)
{
    if (same_text(own->options[AGAINST].words[(int)setting(given, AGAINST)], "linear")) return;
    memset(own->observer, 0, sizeof own->observer);
    own->evaluate = compare_laws;
    own->variables = law_variables;
    own->runs = 4;
}

const char *law_compared_by(const Measure *measure, const System *system, Settings options_given)
{
    return measure->evaluate == compare_laws ? system->model->laws[(int)setting(options_given, AGAINST)] : NULL;
}

const Measure linear_error = {
    .name = "linear_error",
    .summary = "how far the linear model strays from the true motion, and when",
    .needs = HAS_LINEAR_MODEL,
    .kind = RUNS_FOR_DURATION,
    .options = options,
    .variables = variables,
    .doubt = doubt,
    .runs = 0.3,
    .observer = KERNELS(linear_error_observer),
};

const Measure chain_linear_error = {
    .name = "linear_error",
    .summary = "how far the linear model, or another spring law, strays from the true motion, and when",
    .needs = HAS_LINEAR_MODEL | HAS_SPRING_LAWS,
    .kind = RUNS_FOR_DURATION,
    .options = chain_options,
    .variables = variables,
    .doubt = doubt,
    .adapt = adapt,
    .runs = 0.3,
    .observer = KERNELS(linear_error_observer),
};

const Measure typed_linear_error = {
    .name = "linear_error",
    .summary = "how far the linear model strays from the true motion, and when",
    .needs = HAS_LINEAR_MODEL | HAS_NAMED_COORDINATES,
    .kind = RUNS_FOR_DURATION,
    .options = typed_options,
    .variables = variables,
    .kernels = NEEDS_LINEAR,
    .doubt = doubt,
    .check = needs_linear_model,
    .runs = 0.5,
    .observer = KERNELS(linear_error_observer),
};
