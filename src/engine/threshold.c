/* Walks along lines of the last axis until a condition holds, and then bisects.  All lines go on together.
 * Where they are too few to fill the lanes, each also tries the values that it may need next.  A try is used
 * only once the plain search would ask for it, so the answer does not depend on how many there are. */
#include "base/basics.h"
#include "engine/evaluate.h"
#include "engine/selection.h"

/* Where a search stands. */
typedef struct {
    int64_t index;       /* of the next value of the walk */
    double fails, holds; /* the ends of the cell; the second is NaN during the walk */
    double within;
} Bracket;

typedef struct {
    Bracket bracket;
    double coordinates[MAX_AXES];
    Point *found; /* where the condition holds */
    int first_try, tries;
    bool is_concluded;
} Line;

typedef struct {
    const Study *study;
    Point *points;
    unsigned *usable;
    double *tried;
    int count;
} Tries;

static bool is_walking(Bracket bracket) { return isnan(bracket.holds); }

/* NaN once the search is over. */
static double next_value(const Axis *axis, Bracket bracket)
{
    if (is_walking(bracket)) return bracket.index < axis->count ? axis_value(axis, bracket.index) : NAN;
    const double middle = bracket.fails / 2 + bracket.holds / 2;
    const bool can_split = middle != bracket.fails && middle != bracket.holds;
    return can_split && fabs(bracket.holds - bracket.fails) >= bracket.within ? middle : NAN;
}

static Bracket narrowed(Bracket bracket, double value, bool holds)
{
    bracket.index += is_walking(bracket) && !holds;
    *(holds ? &bracket.holds : &bracket.fails) = value;
    return bracket;
}

/* The walk guesses that it will go on, and the bisection tries both halves. */
static void add_tries(Tries *tries, Line *line, int most)
{
    const Study *study = tries->study;
    Bracket queue[2 * MAX_LANES + 1] = {line->bracket};
    int queued = 1;
    if (!is_walking(line->bracket)) most = (1 << highest_lane((LaneSet)most + 1)) - 1;
    line->first_try = tries->count;
    line->tries = 0;
    for (int i = 0; i < queued && line->tries < most; i++) {
        const double value = next_value(last_axis(study), queue[i]);
        if (isnan(value)) continue;
        line->coordinates[study->grid.rank - 1] = value;
        tries->tried[tries->count] = value;
        tries->usable[tries->count] = study_place(study, line->coordinates, &tries->points[tries->count]);
        tries->count++;
        line->tries++;
        queue[queued++] = narrowed(queue[i], value, false);
        if (!is_walking(queue[i])) queue[queued++] = narrowed(queue[i], value, true);
    }
}

static double option_at(const Threshold *threshold, const Point *point, int option)
{
    return point->values[threshold->option[option]] / threshold->unit[option];
}

static bool tests_status(const Study *study)
{
    return study->threshold->tested == status_output(&study->measured)->slot;
}

static bool condition_holds(const Study *study, const Point *point)
{
    const Threshold *threshold = study->threshold;
    const double value = tests_status(study) ? point->status : point->results[threshold->tested];
    const double level = option_at(threshold, point, THRESHOLD_LEVEL);
    if (!isfinite(value)) return false;
    switch (threshold->comparison) {
    case IS_BELOW: return value < level;
    case IS_AT_MOST: return value <= level;
    case IS_ABOVE: return value > level;
    case IS_AT_LEAST: return value >= level;
    case IS_EQUAL: return value == level;
    default: return value != level;
    }
}

static void keep_found(const Study *study, Line *line, const Point *point)
{
    const Axis *axis = last_axis(study);
    copy_numbers(line->found->results, point->results, study->measured.result_count);
    line->found->status = point->status;
    line->found->limits_met = point->limits_met;
    if (!is_walking(line->bracket)) return;
    const double given = option_at(study->threshold, point, THRESHOLD_WITHIN);
    line->bracket.within =
        given > 0 ? given : 1e-6 * fabs(axis_value(axis, axis->count - 1) - axis_value(axis, 0));
}

/* `failed` is the point that has ended the search, or NULL. */
static void conclude(const Tries *tries, Line *line, const Point *failed)
{
    const Threshold *threshold = tries->study->threshold;
    Point *found = line->found;
    if (failed || is_walking(line->bracket)) {
        for (int i = 0; i < tries->study->measured.result_count; i++) found->results[i] = NAN;
        found->status = failed ? failed->status : STATUS_OK;
        found->limits_met = failed ? failed->limits_met : 0;
        if (!failed) found->results[threshold->outcome_slot] = THRESHOLD_NEVER;
    } else {
        found->results[threshold->value_slot] = line->bracket.holds;
        found->results[threshold->outcome_slot] = line->bracket.index ? THRESHOLD_OK : THRESHOLD_AT_START;
    }
    line->is_concluded = true;
}

/* Returns whether the line needs more tries.  One that meets a pending point stays pending itself. */
static bool use_tries(const Tries *tries, Line *line)
{
    const Study *study = tries->study;
    for (int i = line->first_try; i < line->first_try + line->tries; i++) {
        const Point *point = &tries->points[i];
        if (tries->tried[i] != next_value(last_axis(study), line->bracket)) continue;
        if (point->status == STATUS_PENDING) return false;
        const bool holds = condition_holds(study, point);
        if (point->status != STATUS_OK && !(holds && tests_status(study))) {
            conclude(tries, line, point);
            return false;
        }
        if (holds) keep_found(study, line, point);
        line->bracket = narrowed(line->bracket, tries->tried[i], holds);
    }
    const bool goes_on = !isnan(next_value(last_axis(study), line->bracket));
    if (!goes_on) conclude(tries, line, NULL);
    return goes_on;
}

static bool search_lines(const Study *study, const Solver *solver, Line *lines, int count, Arena *arena)
{
    const int lanes = study_goes_point_by_point(study) ? 1 : block_lanes(study->system.isa);
    const int room = count + lanes;
    Line **open = TAKE(arena, Line *, count);
    Point *found = study_take_points(study, arena, count);
    Tries tries = {.study = study,
                   .points = study_take_points(study, arena, room),
                   .usable = TAKE(arena, unsigned, room),
                   .tried = TAKE(arena, double, room)};
    if (arena->failed) return false;
    for (int i = 0; i < count; i++) {
        lines[i].bracket = (Bracket){.fails = NAN, .holds = NAN};
        lines[i].found = &found[i];
        open[i] = &lines[i];
    }
    while (count && !cancelled(solver)) {
        tries.count = 0;
        for (int i = 0; i < count; i++) add_tries(&tries, open[i], MAX(1, lanes / count));
        if (!evaluate_points(study, solver, tries.points, tries.usable, tries.count)) return false;
        int left = 0;
        for (int i = 0; i < count; i++)
            if (use_tries(&tries, open[i])) open[left++] = open[i];
        count = left;
    }
    return true;
}

bool compute_thresholds(const Selection *selection)
{
    const Study *study = selection->study;
    Arena arena = {0};
    Line *lines = TAKE(&arena, Line, selection->count);
    for (int i = 0; lines && i < selection->count; i++)
        grid_coordinates(&study->layout.grid, selection->numbers[i], lines[i].coordinates);
    const bool done = lines && search_lines(study, &selection->solver, lines, selection->count, &arena);
    for (int i = 0; done && i < selection->count; i++)
        if (lines[i].is_concluded) store_selected(selection, i, lines[i].found);
    arena_free(&arena);
    return done;
}

const Point *find_threshold(const Study *study, const double *coordinates, Arena *arena)
{
    const Solver solver = solver_for(study, NULL);
    Line line = {0};
    copy_numbers(line.coordinates, coordinates, study->grid.rank - 1);
    return search_lines(study, &solver, &line, 1, arena) ? line.found : NULL;
}
