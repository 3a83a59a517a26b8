/* The arithmetic of `reduce`.  A summary is the results of a part: its sums, a mark, and the highest status.
 * The mark is 1 in a part that was copied from a whole map, which holds that map's values in place of sums. */
#pragma once
#include "study/study.h"

enum { TALLY_DEPTH = 26 }; /* enough for 2^24 summaries */

/* Joins summaries that come in order: in pairs, then pairs of pairs, and so on.  The result depends only on the
 * leaves, whether they come singly or as parts. */
typedef struct {
    const Study *study;
    int64_t added;
    int depth;
    double *stack[TALLY_DEPTH];
} Tally;

/* Check arena->failed before using it. */
Tally tally_create(const Study *study, int64_t most, Arena *arena);
/* Room for the next summary, which tally_add() then counts in. */
static inline double *tally_room(const Tally *tally) { return tally->stack[tally->depth]; }
void tally_add(Tally *tally);
/* The summary of all that were added.  The tally is then empty. */
double *tally_total(Tally *tally);

static inline double *mark_of_summary(const Study *study, double *summary)
{
    return summary + study->layout.result_count - 2;
}

/* For a leaf of computed points. */
void summarise_points(const Study *study, const Point *points, int count, double *summary);
/* Gives a point of the whole map its results and status. */
void conclude_summary(const Study *study, const double *summary, Point *point);
