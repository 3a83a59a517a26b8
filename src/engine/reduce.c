/* Computes the parts of a reduced axis, a batch of leaves at a time.  A part is kept only if it is whole. */
#include "base/basics.h"
#include "engine/evaluate.h"
#include "engine/selection.h"
#include "engine/summary.h"

typedef struct {
    int part;      /* among those selected */
    int64_t first; /* in the study's flattened grid */
    int count;
    bool is_last; /* of its part */
} Leaf;

typedef struct {
    const Selection *selection;
    Point *points;
    unsigned *usable;
    Leaf *leaves;
    int leaf_count, point_count;
    Tally tally;
    uint64_t limits_met; /* by the part so far */
    int unfinished_part; /* the latest with a pending point; -1 if there is none */
} Reducer;

static void sum_leaf(Reducer *reducer, const Leaf *leaf, const Point *points)
{
    const Study *study = reducer->selection->study;
    for (int i = 0; i < leaf->count; i++) {
        if (points[i].status == STATUS_PENDING) reducer->unfinished_part = leaf->part;
        reducer->limits_met |= points[i].limits_met;
    }
    if (reducer->unfinished_part == leaf->part) {
        tally_total(&reducer->tally);
        reducer->limits_met = 0;
        return;
    }
    summarise_points(study, points, leaf->count, tally_room(&reducer->tally));
    tally_add(&reducer->tally);
    if (!leaf->is_last) return;
    Point part = {.results = tally_total(&reducer->tally), .limits_met = reducer->limits_met};
    part.status = (Status)part.results[status_output(&study->layout)->slot];
    store_selected(reducer->selection, leaf->part, &part);
    reducer->limits_met = 0;
}

static bool compute_batch(Reducer *reducer)
{
    const Selection *selection = reducer->selection;
    const Study *study = selection->study;
    const Leaf *end = reducer->leaves + reducer->leaf_count;
    GridWalk walk = NEW_GRID_WALK;
    int count = 0;
    for (const Leaf *leaf = reducer->leaves; leaf < end; leaf++)
        for (int i = 0; i < leaf->count; i++, count++) {
            grid_walk_to(&study->grid, &walk, leaf->first + i);
            reducer->usable[count] = study_place(study, walk.coordinates, &reducer->points[count]);
        }
    if (count && !evaluate_points(study, &selection->solver, reducer->points, reducer->usable, count))
        return false;
    const Point *points = reducer->points;
    for (const Leaf *leaf = reducer->leaves; leaf < end; points += leaf++->count)
        sum_leaf(reducer, leaf, points);
    reducer->leaf_count = 0;
    reducer->point_count = 0;
    return true;
}

bool compute_parts(const Selection *selection)
{
    const Study *study = selection->study;
    const Reduction *reduction = study->reduction;
    const int64_t line = last_axis(study)->count;
    const int64_t room = selection->batch + reduction->leaf_points;
    Arena arena = {0};
    Reducer reducer = {.selection = selection,
                       .points = study_take_points(study, &arena, (int)room),
                       .usable = TAKE(&arena, unsigned, room),
                       .leaves = TAKE(&arena, Leaf, room),
                       .tally = tally_create(study, reduction->part_points / reduction->leaf_points, &arena),
                       .unfinished_part = -1};
    bool done = !arena.failed;
    for (int part = 0; done && part < selection->count && !cancelled(&selection->solver); part++) {
        const int64_t start_of_line = selection->numbers[part] / reduction->parts * line;
        const int64_t first = selection->numbers[part] % reduction->parts * reduction->part_points;
        const int64_t end = MIN(line, first + reduction->part_points);
        for (int64_t at = first; done && at < end && reducer.unfinished_part != part;
             at += reduction->leaf_points) {
            const int count = (int)MIN(reduction->leaf_points, end - at);
            reducer.leaves[reducer.leaf_count++] =
                (Leaf){.part = part, .first = start_of_line + at, .count = count, .is_last = at + count == end};
            reducer.point_count += count;
            if (reducer.point_count >= selection->batch) done = compute_batch(&reducer);
        }
    }
    done = done && compute_batch(&reducer);
    arena_free(&arena);
    return done;
}
