/* Runs the shared trajectory and then each other measure. */
#include "engine/evaluate.h"
#include "base/basics.h"
#include "integrate/trajectory.h"

int gather_watches(const Study *study, Watch *watches)
{
    int count = 0;
    for (const ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count;
         chosen++) {
        const Observer *observer = chosen->measure->observer[study->system.isa];
        if (observer) watches[count++] = (Watch){.observer = observer, .slots = &chosen->slots};
    }
    return count;
}

static bool verify_steps(const Study *study, const Solver *solver, const StepPlan *plans, int count,
                         Arena *arena)
{
    const int state = 2 * study->system.size;
    Point *twins = TAKE(arena, Point, count);
    StepPlan *refined = TAKE(arena, StepPlan, count);
    double *ends = TAKE(arena, double, (size_t)count *state);
    if (arena->failed) return false;
    int checked = 0;
    for (int i = 0; i < count; i++) {
        if (plans[i].status != STATUS_OK) continue;
        twins[checked] = *plans[i].point;
        twins[checked].end = ends + (ptrdiff_t)checked * state;
        refined[checked] = plan_refined(&plans[i], &twins[checked]);
        checked++;
    }
    Solver patient = *solver;
    patient.patience = 0;
    if (!follow(&patient, refined, checked, NULL, 0)) return false;
    for (const StepPlan *plan = plans; plan < plans + count; plan++) {
        if (plan->status != STATUS_OK) continue;
        const StepPlan *finer = refined++;
        Point *point = plan->point;
        double gap = 0;
        for (int j = 0; j < state; j++) gap = MAX(gap, fabs(point->end[j] - finer->point->end[j]));
        if (finer->status == STATUS_OK) point->results[study->step_error_slot] = gap;
        point_flag(point, finer->status);
    }
    return true;
}

static bool run_trajectories(const Study *study, const Solver *solver, Point *const *points, int count,
                             Arena *arena)
{
    Watch watches[MAX_WATCHES];
    const int watch_count = gather_watches(study, watches);
    StepPlan *plans = TAKE(arena, StepPlan, count);
    if (!plans) return false;
    for (int i = 0; i < count; i++)
        plans[i] = plan_steps(solver, points[i], sampling_for(watches, watch_count));
    if (!follow(solver, plans, count, watches, watch_count)) return false;
    for (int i = 0; i < count; i++) {
        point_flag(points[i], plans[i].status);
        for (const ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count;
             chosen++)
            if (chosen->measure->at_end && plans[i].status == STATUS_OK)
                chosen->measure->at_end(solver->system, &chosen->slots, points[i]);
    }
    return !study->verify || verify_steps(study, solver, plans, count, arena);
}

/* The formulas take up to fourth powers of the coefficients, which must not overflow. */
static bool is_beyond_doubles(const System *system, const Point *point)
{
    const double largest = 1e75;
    bool within = true;
    if (system->model->checks_own_range) return false;
    for (int i = 0; i < system->coefficients; i++) within &= fabs(point->coefficient[i]) < largest;
    return !within;
}

/* Which measures can be run at each point. */
static void find_runnable(const Study *study, Point *points, const unsigned *usable, int count,
                          unsigned *runnable)
{
    for (int i = 0; i < count; i++) {
        const bool refused = usable[i] && is_beyond_doubles(&study->system, &points[i]);
        if (refused) point_flag(&points[i], STATUS_UNRESOLVED);
        runnable[i] = refused ? 0 : usable[i];
    }
}

static int select_points(Point *points, const unsigned *usable, int count, unsigned needed, Point **selected)
{
    int chosen = 0;
    for (int i = 0; i < count; i++)
        if (points[i].status != STATUS_PENDING &&
            (needed ? usable[i] & needed : points[i].status != STATUS_INVALID))
            selected[chosen++] = &points[i];
    return chosen;
}

/* The measures of one trajectory run together, even where an option of one is out of range. */
static void blank_unusable(const Study *study, Point *point, unsigned usable)
{
    const int last = study->verify ? study->step_error_slot : status_output(&study->measured)->slot;
    for (int i = 0; i < study->measure_count; i++) {
        if (usable & BIT(i)) continue;
        const int end = i + 1 < study->measure_count ? study->measures[i + 1].slots.result[0] : last;
        for (int slot = study->measures[i].slots.result[0]; slot < end; slot++) point->results[slot] = NAN;
    }
}

bool evaluate_points(const Study *study, const Solver *solver, Point *points, const unsigned *usable, int count)
{
    Arena arena = {0};
    Point **selected = TAKE(&arena, Point *, count);
    const unsigned subnormals = flush_subnormals();
    unsigned sharing = 0;
    for (int i = 0; i < study->measure_count; i++)
        sharing |= shares_trajectory(study->measures[i].measure) ? BIT(i) : 0;
    unsigned *runnable = TAKE(&arena, unsigned, count);
    bool done = !arena.failed;
    if (done) find_runnable(study, points, usable, count, runnable);
    if (done && (sharing || study->verify || (study->carry && !study_has(study, SETTLES))))
        done = run_trajectories(study, solver, selected,
                                select_points(points, runnable, count, sharing, selected), &arena);
    for (int i = 0; done && i < study->measure_count; i++) {
        if (sharing & BIT(i)) continue;
        const Batch batch = {.solver = solver,
                             .slots = &study->measures[i].slots,
                             .points = selected,
                             .count = select_points(points, runnable, count, BIT(i), selected)};
        if (batch.count) done = study->measures[i].measure->evaluate(&batch);
    }
    for (int i = 0; i < count; i++)
        if (usable[i] != BIT(study->measure_count) - 1) blank_unusable(study, &points[i], usable[i]);
    restore_subnormals(subnormals);
    arena_free(&arena);
    return done;
}
