/* Evidence for a torus or for chaos, from samples over the last and longest part of an approach.
 */
#pragma once
#include "attractors/fate.h"

enum { WINDOW_PARTS = 10, MAX_FEATURES = 2 * MAX_ITEMS };

/* Weighted sums over one half of the window.  The features are the items, with a sine and a cosine for an
 * angle. */
typedef struct {
    double weight, first[MAX_FEATURES], second[MAX_FEATURES];
} Moments;

typedef struct {
    double from, length;
    double growth[WINDOW_PARTS]; /* the logarithm of a tangent's, in each part */
    double origin[MAX_FEATURES]; /* of the moments, so that they keep their digits */
    Moments half[2];
    double start[MAX_ITEMS], last[MAX_ITEMS], last_time;
    double weight, advance[MAX_ITEMS]; /* for the mean rates */
} Window;

void window_begin(Window *window, const Space *space, const double *x, double from, double to);
void window_add_sample(Window *window, const Space *space, const double *x, double time);
void window_add_growth(Window *window, double growth, double time);
double window_growth(const Window *window);
/* By the growth so far. */
bool window_rules_out_torus(const Window *window);
/* Gives the approach its regime.  `has_returned` says that the motion has repeated itself or is near a stable
 * orbit, though no orbit was confirmed. */
void window_conclude(const Window *window, Probe *probe, Approach *approach, bool has_returned,
                     double *scratch);
