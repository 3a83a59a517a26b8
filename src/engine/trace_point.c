/* Finds the motion that a trace is to show: that from a point's start, or one that a measure has found. */
#include "base/basics.h"
#include "engine/evaluate.h"
#include "engine/selection.h"
#include "engine/sweep.h"
#include "engine/trace.h"

static const double SETTLED_TOLERANCE = 1e-12; /* of a step */

typedef struct {
    const Study *study;
    const TraceRequest *request;
    double coordinates[MAX_AXES];
    Point *point;
    Arena *arena;
    const Listener *warnings;
    Error *error;
} Placer;

static bool refuse_failed(const Placer *placer, const char *sought, Status status)
{
    return FAIL(placer->error, "there is no %s, as this point is %s: %s", sought, status_names[status],
                status_meanings[status]);
}

static bool go_to_threshold(Placer *placer)
{
    const Study *study = placer->study;
    const char *axis = last_axis(study)->name;
    const Point *found = find_threshold(study, placer->coordinates, placer->arena);
    if (!found) return OUT_OF_MEMORY(placer->error);
    placer->coordinates[study->grid.rank - 1] = found->results[study->threshold->value_slot];
    if (isfinite(placer->coordinates[study->grid.rank - 1])) return true;
    if (found->status != STATUS_OK) return refuse_failed(placer, "threshold", found->status);
    return REFUSE(placer->error, "the condition never holds along '%s' here; choose a value with --at %s=VALUE",
                  axis, axis);
}

/* With `carry` a point's start is the end of the one before, so its line is run up to it. */
static bool place_on_line(Placer *placer)
{
    const Study *study = placer->study;
    const Solver solver = solver_for(study, NULL);
    int64_t number = 0;
    for (int i = 0; i < study->grid.rank; i++) {
        const Axis *axis = &study->grid.axes[i];
        const int64_t index = axis_nearest(axis, placer->coordinates[i]);
        if (axis_value(axis, index) != placer->coordinates[i])
            return REFUSE(placer->error, "--at: with carry the point must be on the grid; the nearest %s is %s",
                          axis->name, exact_number(axis_value(axis, index)).text);
        number = number * axis->count + index;
    }
    const int64_t along = number % study->grid.axes[study->grid.rank - 1].count;
    const int64_t start = number - along;
    Sweep sweep;
    if (!sweep_begin(&sweep, study, placer->arena, &start, 1)) return OUT_OF_MEMORY(placer->error);
    while (sweep_next(&sweep) && (sweep.index != along || sweep.direction != placer->request->direction))
        if (!evaluate_points(study, &solver, sweep.points, sweep.usable, 1))
            return OUT_OF_MEMORY(placer->error);
    placer->point = sweep.points;
    return true;
}

static bool place(Placer *placer)
{
    const Study *study = placer->study;
    if (!study->carry)
        study_place(study, placer->coordinates, placer->point);
    else if (!place_on_line(placer))
        return false;
    if (placer->point->status == STATUS_OK) return true;
    const Formula *formula = study_out_of_range(study, placer->point);
    if (formula)
        return REFUSE(placer->error, "--at: this point is invalid, as %s is %g there; it must be %s",
                      formula->setting->name, placer->point->values[formula->slot],
                      bound_words[formula->setting->bound]);
    const bool needs_measures = placer->request->event >= 0 || placer->request->of_attractor;
    for (int which = -1; which < (needs_measures ? study->measure_count : 0); which++) {
        const Fault fault = study_fault(study, placer->point, which);
        if (fault.why) return REFUSE(placer->error, "--at: this point is invalid: %s", fault.why);
    }
    return true;
}

static const ChosenMeasure *measure_named(const Study *study, const char *name)
{
    for (int i = 0; i < study->measure_count; i++)
        if (same_text(study->measures[i].measure->name, name)) return &study->measures[i];
    return NULL;
}

static bool go_to_attractor(Placer *placer)
{
    const Study *study = placer->study;
    const int entry = placer->request->entry;
    const ChosenMeasure *chosen = entry < 0 ? measure_named(study, "attractor") : NULL;
    if (!chosen) chosen = measure_named(study, "coexistence");
    if (!chosen)
        return REFUSE(placer->error,
                      entry < 0 ? "--attractor: this study measures neither `attractor` nor `coexistence`"
                                : "--attractor: a number is an entry of `coexistence`, which this study does "
                                  "not measure; leave it out");
    Point *point = placer->point;
    const Solver solver = solver_for(study, NULL);
    Settled settled = {.entry = MAX(entry, 0), .state = TAKE(placer->arena, double, 2 * study->system.size)};
    const Batch batch = {
        .settled = &settled, .solver = &solver, .slots = &chosen->slots, .points = &point, .count = 1};
    if (!settled.state || !chosen->measure->evaluate(&batch)) return OUT_OF_MEMORY(placer->error);
    if (point->status != STATUS_OK && point->status != STATUS_TRUNCATED)
        return refuse_failed(placer, "attractor", point->status);
    if (settled.entries <= settled.entry)
        return REFUSE(placer->error,
                      "--attractor: there is no entry %d; this point has %d attractor%s, numbered from 0",
                      settled.entry, settled.entries, settled.entries == 1 ? "" : "s");
    if (settled.is_undecided)
        tell(placer->warnings, "this point is undecided, so the trace goes on from where the search ended");
    if (isfinite(settled.period)) point->duration = settled.period;
    if (isnan(point->duration))
        return REFUSE(placer->error,
                      "this motion has no period, and the study no duration; add --set duration=TIME");
    copy_numbers(point->start, settled.state, 2 * study->system.size);
    point->step = 0;
    point->tolerance = SETTLED_TOLERANCE;
    return true;
}

/* A start that another measure runs from is kept, unless nothing would move. */
static bool wants_own_start(const Placer *placer)
{
    const Study *study = placer->study;
    const System *system = &study->system;
    const Point *point = placer->point;
    bool is_used = false;
    for (int i = 0; i < study->measure_count; i++) is_used |= study->measures[i].measure->kind != IGNORES_START;
    double *still = point->end;
    for (int i = 0; i < 2 * system->size; i++) still[i] = 0;
    for (int i = 0; system->about && i < system->size; i++)
        still[place_of_coordinate(system, i)] = point->coefficient[system->about + i];
    bool moves = !system->model->swings_nonlinearly(system, point);
    for (int i = 0; i < 2 * system->size; i++) moves |= point->start[i] != still[i];
    return placer->request->keeps_start || study->carry || (is_used && moves);
}

static bool go_to_found_start(Placer *placer)
{
    const Study *study = placer->study;
    const Solver solver = solver_for(study, NULL);
    for (int i = 0; i < study->measure_count; i++) {
        const Measure *measure = study->measures[i].measure;
        if (!measure->adopt_start || wants_own_start(placer) || placer->point->status != STATUS_OK) continue;
        const Batch batch = {
            .solver = &solver, .slots = &study->measures[i].slots, .points = &placer->point, .count = 1};
        if (!measure->evaluate(&batch)) return OUT_OF_MEMORY(placer->error);
        if (!measure->adopt_start(&batch))
            tell(placer->warnings, "this point has no %s, so the trace shows the study's own start",
                 measure->name);
        placer->point->status = STATUS_OK;
    }
    return true;
}

Point *place_traced_point(const Study *study, const TraceRequest *request, Arena *arena,
                          const Listener *warnings, Error *error)
{
    Placer placer = {.study = study,
                     .request = request,
                     .point = study_take_points(study, arena, 1),
                     .arena = arena,
                     .warnings = warnings,
                     .error = error};
    copy_numbers(placer.coordinates, request->coordinates, MAX_AXES);
    const bool seeks_threshold = study->threshold && isnan(placer.coordinates[study->grid.rank - 1]);
    const bool placed =
        (placer.point || OUT_OF_MEMORY(error)) && (!seeks_threshold || go_to_threshold(&placer)) &&
        place(&placer) &&
        (request->of_attractor ? go_to_attractor(&placer) : request->event >= 0 || go_to_found_start(&placer));
    return placed ? placer.point : NULL;
}
