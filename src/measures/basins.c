/* Draws the starts, settles them, and counts those that reach each attractor. */
#include "measures/basins.h"
#include "numerics/cube_sample.h"
#include <stdlib.h>

/* The starts that reach one attractor. */
typedef struct {
    int first, starts; /* the first of them, and their number */
} Basin;

int attractors_extent(const System *system, Settings options, const char *dimension)
{
    (void)system;
    (void)dimension;
    return (int)setting(options, MAX_ATTRACTORS);
}

static int by_falling_share(const void *left, const void *right)
{
    const Basin *a = left;
    const Basin *b = right;
    return a->starts != b->starts ? b->starts - a->starts : a->first - b->first;
}

enum { STARTS_AT_ONCE = 4096 };

static int dimensions_of_box(const System *system, const double *box)
{
    int dimensions = 0;
    for (int item = 0; item < state_items(system); item++) dimensions += !isnan(box[item + item]);
    return dimensions;
}

static void place_in_box(const System *system, const Point *point, const double *box, const double *cube,
                         double *state)
{
    copy_numbers(state, point->start, 2 * system->size);
    for (int item = 0; item < state_items(system); item++, box += 2)
        if (!isnan(box[0])) state[place_of_item(system, item)] = box[0] + (box[1] - box[0]) * *cube++;
}

/* Places are told apart to an absolute 1e-5 or so, which is too coarse for a model whose whole motion is tiny.
 */
static bool is_too_small(const Space *space, const double *box, const Approach *approaches, int starts)
{
    const double least = 1e-4;
    double of_box = 0;
    double reached = 0;
    for (int i = 0; i < 2 * space->items; i++) of_box = fmax(of_box, fabs(box[i]));
    for (int start = 0; of_box < least && start < starts; start++)
        for (int i = 0; i < space->items; i++) reached = fmax(reached, fabs(approaches[start].fate.x[i]));
    return reached > 0 && reached < least;
}

/* Returns the number of basins, or -1 if the point has failed.  A start that runs away belongs to none,
 * unless a given step may be to blame. */
static int gather_basins(const BasinRules *rules, Probe *probe, Point *point, const Approach *approaches,
                         int starts, Basin *basins)
{
    int count = 0;
    const bool may_run_away = !rules->place_in_own_box && point->step == 0;
    aim_at_orbits(probe, approaches);
    for (int start = 0; start < starts; start++) {
        const Fate *fate = &approaches[start].fate;
        if (fate->status != STATUS_OK && !(may_run_away && fate->status == STATUS_DIVERGED)) {
            point_flag(point, fate->status);
            return -1;
        }
        if (fate->regime == REGIME_UNDECIDED) continue;
        int i = 0;
        while (i < count && !rules->is_same(probe, &approaches[basins[i].first].fate, fate)) i++;
        if (i == count) basins[count++] = (Basin){.first = start};
        basins[i].starts++;
    }
    qsort(basins, (size_t)count, sizeof *basins, by_falling_share);
    return count;
}

static void report_basins(const BasinRules *rules, const Report *report, Point *point,
                          const Approach *approaches, const Basin *basins, int count)
{
    const Settings given = options_of(report->slots, point);
    const double starts = setting(given, STARTS);
    const int room = (int)setting(given, MAX_ATTRACTORS);
    if (count > room) flag_truncated(report->slots, point, MAX_ATTRACTORS);
    double undecided = starts;
    for (int i = 0; i < count; i++) undecided -= basins[i].starts;
    report_value(report, point, BASIN_COUNT, 0, count);
    report_value(report, point, BASIN_UNDECIDED, 0, undecided / starts);
    for (int i = 0; i < MIN(count, room); i++) {
        const Fate *fate = &approaches[basins[i].first].fate;
        report_value(report, point, BASIN_SHARE, i, basins[i].starts / starts);
        report_value(report, point, BASIN_REGIME, i, fate->regime);
        rules->report(report, point, i, fate);
    }
}

bool evaluate_basins(const Batch *batch, const BasinRules *rules)
{
    const System *system = batch->solver->system;
    const Settings constants = options_of(batch->slots, batch->points[0]);
    const int starts = (int)setting(constants, STARTS);
    const int at_once = MIN(batch->count, MAX(1, STARTS_AT_ONCE / starts));
    Arena arena = {0};
    Probe probe;
    probe_create(&probe, batch->solver, &arena);
    Approach *approaches = take_approaches(system, &arena, at_once * starts);
    Basin *basins = TAKE(&arena, Basin, starts);
    Report report = {0};
    report_begin(&report, batch, rules->variables);
    const int in_box = dimensions_of_box(system, setting_list(constants, START_BOX));
    CubeSample sample;
    cube_sample_begin(&sample, (uint64_t)setting(constants, SEED), in_box ? in_box : state_items(system));

    bool done = !arena.failed;
    for (int first = 0; done && first < batch->count; first += at_once) {
        const int count = MIN(at_once, batch->count - first);
        for (int i = 0; i < count * starts; i++) {
            const Point *point = batch->points[first + i / starts];
            const Settings given = options_of(batch->slots, point);
            double state[2 * MAX_ITEMS];
            double cube[MAX_ITEMS] = {0};
            for (int j = 0; j < sample.dimensions; j++) cube[j] = cube_sample_at(&sample, i % starts, j);
            if (in_box)
                place_in_box(system, point, setting_list(given, START_BOX), cube, state);
            else
                rules->place_in_own_box(point, cube, state);
            begin_approach_at(&approaches[i], &probe.space, point, given, state);
        }
        done = rules->find(batch->solver, approaches, count * starts);
        for (int i = 0; done && i < count; i++) {
            Point *point = batch->points[first + i];
            const Approach *own = approaches + (ptrdiff_t)i * starts;
            const int found = gather_basins(rules, &probe, point, own, starts, basins);
            if (found >= 0 && in_box &&
                is_too_small(&probe.space, setting_list(options_of(batch->slots, point), START_BOX), own,
                             starts))
                point_flag(point, STATUS_UNRESOLVED);
            else if (found >= 0)
                report_basins(rules, &report, point, own, basins, found);
            for (int entry = 0; entry < found; entry++) offer_for_trace(batch, &own[basins[entry].first].fate);
            flag_if_cancelled(batch, point);
        }
    }
    arena_free(&arena);
    return done;
}
