/* Writes one point's motion row by row. */
#include "engine/trace.h"
#include "base/basics.h"
#include "engine/dense_trajectory.h"
#include "engine/evaluate.h"
#include "integrate/trajectory.h"
#include "measures/linear_error.h"
#include <stdio.h>

typedef struct {
    const Study *study;
    const TraceRequest *request;
    const TableSink *sink;
    const Listener *warnings;
    Error *error;
    Arena arena;
    Point *point;
    const char *suffix; /* of the model beside the true one, if there is one */
    System other_system;
    Column *columns;
    int column_count;
    double *row, *state, *other_state;
} Tracer;

static void add_columns(Tracer *tracer, const Variable *variable, const char *suffix, const char *note)
{
    const System *system = &tracer->study->system;
    const bool per_body = variable->dimension[0];
    for (int body = 1; body <= (per_body ? system->bodies : 1); body++) {
        Column *column = &tracer->columns[tracer->column_count++];
        const Phrase number = per_body ? phrase("%d", body) : (Phrase){{0}};
        snprintf(column->name, sizeof column->name, "%.44s%.3s%s%.12s", variable->name, number.text,
                 *suffix ? "_" : "", suffix);
        snprintf(column->long_name, sizeof column->long_name, "%.60s%s%.3s%.50s", variable->long_name,
                 per_body ? ", body " : "", number.text, note);
        column->units = units_in(system->model, variable->units);
    }
}

static int body_energies(const System *system)
{
    return model_has(system->model, HAS_NAMED_COORDINATES) ? 0 : system->bodies;
}

static bool begin_table(Tracer *tracer)
{
    const Model *model = tracer->study->system.model;
    add_columns(tracer, &(Variable){.name = "time", .units = TIME_UNITS, .long_name = "time"}, "", "");
    for (const Variable *variable = model->state; variable->name; variable++)
        add_columns(tracer, variable, "", "");
    if (body_energies(&tracer->study->system))
        add_columns(tracer, &(Variable){"energy", ENERGY_UNITS, "energy", .dimension = {"body"}}, "", "");
    if (model_has(model, HAS_ENERGY))
        add_columns(tracer, &(Variable){"energy", ENERGY_UNITS, "total energy"}, "", "");
    const Phrase other =
        tracer->other_system.model ? phrase("%s springs", tracer->suffix) : phrase("linear model");
    for (const Variable *variable = model->state; tracer->suffix && variable->name; variable++)
        add_columns(tracer, variable, tracer->suffix, phrase(", %s", other.text).text);
    for (const Variable *variable = model->state; tracer->suffix && variable->name; variable++)
        if (index_of(variable->name, model->coordinates) >= 0)
            add_columns(tracer, variable, "diff", phrase(", minus %s", other.text).text);
    for (int i = 0; i < tracer->column_count; i++)
        for (int j = 0; j < i; j++)
            if (same_text(tracer->columns[i].name, tracer->columns[j].name))
                return REFUSE(tracer->error, "two columns would be called '%s'; rename that coordinate",
                              tracer->columns[i].name);
    return tracer->sink->begin(tracer->sink->context, tracer->columns, tracer->column_count, tracer->error);
}

static bool write_row(void *context, const Point *point, double time, const double *state)
{
    Tracer *tracer = context;
    const System *system = &tracer->study->system;
    const Model *model = system->model;
    const ptrdiff_t bodies = system->bodies;
    const ptrdiff_t shown = state_variable_count(model) * bodies;
    double *own = tracer->row + 1;
    double *energies = own + shown;
    double *other = energies + body_energies(system) + model_has(model, HAS_ENERGY);
    double *difference = other + shown;
    if (!tracer->column_count && !begin_table(tracer)) return false;
    tracer->row[0] = time;
    model->show_state(system, point, state, own);
    if (model_has(model, HAS_ENERGY))
        energies[body_energies(system)] = model->energy(system, point, state, time, energies);
    if (tracer->suffix) model->show_state(system, point, tracer->other_state, other);
    for (int i = 0; tracer->suffix && i < shown; i++)
        if (index_of(model->state[i / bodies].name, model->coordinates) >= 0) *difference++ = own[i] - other[i];
    return tracer->sink->row(tracer->sink->context, tracer->row, tracer->error);
}

/* That which `linear_error` is taken against, or NULL. */
static const char *law_of_study(const Study *study)
{
    const char *law = NULL;
    for (const ChosenMeasure *chosen = study->measures; !law && chosen < study->measures + study->measure_count;
         chosen++)
        law = law_compared_by(chosen->measure, &study->system,
                              (Settings){study->constants, chosen->slots.option});
    return law;
}

static bool choose_other_law(Tracer *tracer)
{
    const Model *model = tracer->study->system.model;
    const TraceRequest *request = tracer->request;
    if (request->of_attractor || request->event >= 0)
        return !request->compare || REFUSE(tracer->error, "--%s shows one motion alone; leave out --compare",
                                           request->of_attractor ? "attractor" : "event");
    const char *name = request->compare ? request->compare : law_of_study(tracer->study);
    const bool has_linear = model_has(model, HAS_LINEAR_MODEL);
    tracer->suffix = has_linear ? "lin" : NULL;
    if (!name || (has_linear && same_word(name, "linear"))) return true;
    if (!model->laws)
        return REFUSE(tracer->error, "--compare: the %s model has no other spring law; leave the option out",
                      model->name);
    tracer->other_system = tracer->study->system;
    const int law = index_of_word(name, model->laws);
    if (law < 0)
        return REFUSE(tracer->error, "--compare: unknown spring '%s'; %s", name,
                      suggest(name, model->laws).text);
    tracer->other_system.law = law;
    tracer->suffix = model->laws[law];
    return true;
}

/* Finds the plan that the map's own run ends on.  Measures do not alter it, beyond their sampling. */
static bool begin_trajectory(Tracer *tracer, const System *system, DenseTrajectory *trajectory)
{
    Solver solver = solver_for(tracer->study, NULL);
    solver.system = system;
    if (tracer->request->of_attractor) { /* so that chaos keeps its rows, and an orbit closes */
        solver.local_control = true;
        solver.method = &dop853;
    }
    Watch watches[MAX_WATCHES];
    StepPlan plan = plan_steps(
        &solver, tracer->point,
        sampling_for(watches, tracer->request->of_attractor ? 0 : gather_watches(tracer->study, watches)));
    if (!follow(&solver, &plan, 1, NULL, 0)) return OUT_OF_MEMORY(tracer->error);
    if (!plan.attempts || plan.status == STATUS_DIVERGED)
        return FAIL(tracer->error, "there is no trajectory, as this point is %s: %s", status_names[plan.status],
                    status_meanings[plan.status]);
    if (plan.status != STATUS_OK)
        tell(tracer->warnings, "this point is %s (%s); beyond time %.4g %s", status_names[plan.status],
             status_meanings[plan.status], plan.trusted_until,
             plan.control == CONTROL_LOCAL ? "there are no rows" : "the rows are not accurate");
    dense_trajectory_begin(trajectory, system, &plan, &tracer->arena);
    return !tracer->arena.failed || OUT_OF_MEMORY(tracer->error);
}

static bool trace_start(Tracer *tracer)
{
    const double every = tracer->request->every;
    const double duration = tracer->point->duration;
    const bool other_law = tracer->other_system.model;
    DenseTrajectory own;
    DenseTrajectory other;
    LinearTrajectory linear = {0};
    if (!other_law && needs_linear_model(&tracer->study->system, tracer->point, (Settings){0}).why)
        tracer->suffix = NULL;
    if (duration / every > MAX_TRACE_ROWS) return REFUSE(tracer->error, TOO_MANY_ROWS, every);
    if (!begin_trajectory(tracer, &tracer->study->system, &own) ||
        (other_law && !begin_trajectory(tracer, &tracer->other_system, &other)))
        return false;
    if (tracer->suffix && !other_law) linear_trajectory_begin(&linear, &own, &tracer->arena);
    if (tracer->arena.failed) return OUT_OF_MEMORY(tracer->error);
    for (int64_t row = 0;; row++) {
        const bool last = (double)row * every >= duration * (1 - 1e-12);
        const double time = last ? duration
                                 : read_number(phrase("%.15g", (double)row * every).text,
                                               NULL); /* 0.3, not 0.30000000000000004 */
        if (!dense_trajectory_at(&own, time, tracer->state)) return true;
        if (other_law && !dense_trajectory_at(&other, time, tracer->other_state)) return true;
        if (linear.flow.system) linear_trajectory_at(&linear, time, tracer->other_state);
        if (!write_row(tracer, tracer->point, time, tracer->state)) return false;
        if (last) return true;
    }
}

static bool trace_event(Tracer *tracer)
{
    const Study *study = tracer->study;
    const Solver solver = solver_for(study, NULL);
    const OrbitRequest request = {
        .event = tracer->request->event, .every = tracer->request->every, .row = write_row, .context = tracer};
    for (const ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count;
         chosen++)
        if (chosen->measure->trace_orbit)
            return chosen->measure->trace_orbit(
                &(Batch){.solver = &solver, .slots = &chosen->slots, .points = &tracer->point, .count = 1},
                &request, tracer->error);
    return REFUSE(tracer->error, "--event: this study has no events; they come from the measure `branch`");
}

bool trace(const Study *study, const TraceRequest *request, const TableSink *sink, const Listener *warnings,
           Error *error)
{
    const System *system = &study->system;
    const int most_columns = 2 + system->bodies * (1 + 3 * state_variable_count(system->model));
    Tracer tracer = {.study = study, .request = request, .sink = sink, .warnings = warnings, .error = error};
    tracer.columns = TAKE(&tracer.arena, Column, most_columns);
    tracer.row = TAKE(&tracer.arena, double, most_columns);
    tracer.state = TAKE(&tracer.arena, double, 2 * system->size);
    tracer.other_state = TAKE(&tracer.arena, double, 2 * system->size);
    const unsigned subnormals = flush_subnormals();
    const bool done = (!tracer.arena.failed || OUT_OF_MEMORY(error)) && choose_other_law(&tracer) &&
                      (tracer.point = place_traced_point(study, request, &tracer.arena, warnings, error)) &&
                      (request->event < 0 ? trace_start(&tracer) : trace_event(&tracer));
    restore_subnormals(subnormals);
    arena_free(&tracer.arena);
    return done;
}
