/* Means under a smooth weight converge very fast on a torus, and slowly in a transient or in chaos. */
#include "attractors/window.h"
#include "numerics/elimination.h"
#include "numerics/statistics.h"

/* Growth is that of a tangent over the whole window, in e-foldings. */
static const double STANDARD_ERRORS = 3;
static const double CHAOTIC_GROWTH = 20;
static const double LEAST_LATE_GROWTH = 0.2; /* in the last two parts, relative to a mean part */
static const double NEUTRAL_GROWTH = 10;
static const double SAME_MEAN = 1e-5;       /* over the two halves, relative to the size of the motion */
static const double LEAST_SIZE = 1e-4;      /* of a torus, or of chaos */
static const double LEAST_CONTRACTION = 20; /* of a volume, in e-foldings, for a motion to count as damped */

static double bump(double s) { return s > 0 && s < 1 ? exp(4 - 1 / (s * (1 - s))) : 0; }

/* Those of item i are 2 i and 2 i + 1. */
static void find_features(const Space *space, const double *x, double *features)
{
    for (int i = 0; i < space->items; i++) {
        features[i + i] = space->is_angle[i] ? sin(x[i]) : x[i];
        features[i + i + 1] = space->is_angle[i] ? cos(x[i]) : 0;
    }
}

void window_begin(Window *window, const Space *space, const double *x, double from, double to)
{
    *window = (Window){.from = from, .length = to - from, .last_time = from};
    find_features(space, x, window->origin);
    copy_numbers(window->start, x, space->items);
    copy_numbers(window->last, x, space->items);
}

void window_add_sample(Window *window, const Space *space, const double *x, double time)
{
    const double s = (time - window->from) / window->length;
    const double weight = bump(s < 0.5 ? 2 * s : 2 * s - 1);
    Moments *moments = &window->half[s >= 0.5];
    double features[MAX_FEATURES];
    find_features(space, x, features);
    moments->weight += weight;
    for (int i = 0; i < 2 * space->items; i++) {
        const double feature = features[i] - window->origin[i];
        moments->first[i] += weight * feature;
        moments->second[i] += weight * feature * feature;
    }
    const double of_whole = bump(s);
    window->weight += of_whole * (time - window->last_time);
    for (int i = 0; i < space->items; i++) window->advance[i] += of_whole * (x[i] - window->last[i]);
    copy_numbers(window->last, x, space->items);
    window->last_time = time;
}

void window_add_growth(Window *window, double growth, double time)
{
    window->growth[(int)clamp((time - window->from) / window->length * WINDOW_PARTS, 0, WINDOW_PARTS - 1)] +=
        growth;
}

double window_growth(const Window *window)
{
    double growth = 0;
    for (int part = 0; part < WINDOW_PARTS; part++) growth += window->growth[part];
    return growth;
}

bool window_rules_out_torus(const Window *window) { return window_growth(window) > CHAOTIC_GROWTH; }

static double mean_of(const Moments *moments, int feature) { return moments->first[feature] / moments->weight; }

static double variance_of(const Moments *moments, int feature)
{
    return moments->second[feature] / moments->weight - square(mean_of(moments, feature));
}

static double size_of_motion(const Window *window, const Space *space)
{
    double size = 0;
    for (int i = 0; i < 2 * space->items; i++) size = fmax(size, sqrt(2 * variance_of(&window->half[1], i)));
    return size;
}

static bool halves_agree(const Window *window, const Space *space)
{
    const Moments *half = window->half;
    const double size = size_of_motion(window, space);
    bool agree = size > LEAST_SIZE;
    for (int i = 0; i < 2 * space->items; i++)
        agree = agree && fabs(mean_of(&half[0], i) - mean_of(&half[1], i)) <= SAME_MEAN * size &&
                fabs(variance_of(&half[0], i) - variance_of(&half[1], i)) <= SAME_MEAN * square(size);
    return agree;
}

/* A torus that is the whole space, as of an overdamped junction, has no volume to lose. */
static bool fills_space(const Window *window, const Space *space)
{
    bool fills = true;
    for (int i = 0; i < space->items; i++)
        fills &= space->is_angle[i] && fabs(window->last[i] - window->start[i]) > 2 * TWO_PI;
    return fills;
}

/* An undamped system has tori and chaos too, but no attractors. */
static bool is_damped(Probe *probe, const Approach *approach, double length, double *jacobian)
{
    const Space *space = &probe->space;
    const int n = space->items;
    double x[MAX_ITEMS];
    copy_numbers(x, approach->fate.x, n);
    Segments stretch = {
        .count = 1, .length = 4 * usual_step(approach), .from = x, .to = x, .jacobians = jacobian};
    const LinearSystem matrix = {.at = jacobian, .rows = n, .width = n, .unknowns = n};
    double contraction = 0;
    while (stretch.first_time < length && contraction < LEAST_CONTRACTION) {
        if (!probe_run(probe, &stretch)) return false;
        if (!eliminate(&matrix)) return true;
        for (int i = 0; i < n; i++) contraction -= log(fabs(row_of(&matrix, i)[i]));
        stretch.first_time += stretch.length;
    }
    return contraction >= LEAST_CONTRACTION;
}

static Regime regime_by_evidence(const Window *window, const Space *space, Estimate part, bool has_returned)
{
    const double growth = part.mean * WINDOW_PARTS;
    const double late_growth = window->growth[WINDOW_PARTS - 2] + window->growth[WINDOW_PARTS - 1];
    if (has_returned || !(window->half[0].weight > 0 && window->half[1].weight > 0)) return REGIME_UNDECIDED;
    if (growth > CHAOTIC_GROWTH && part.mean > STANDARD_ERRORS * part.error &&
        late_growth > LEAST_LATE_GROWTH * part.mean)
        return REGIME_CHAOTIC;
    return fabs(growth) < NEUTRAL_GROWTH && halves_agree(window, space) ? REGIME_QUASIPERIODIC
                                                                        : REGIME_UNDECIDED;
}

void window_conclude(const Window *window, Probe *probe, Approach *approach, bool has_returned, double *scratch)
{
    const Space *space = &probe->space;
    Fate *fate = &approach->fate;
    const Estimate part = mean_with_error(window->growth, WINDOW_PARTS);
    const Regime regime = regime_by_evidence(window, space, part, has_returned);
    /* Local control does not resolve so small a motion, and its errors would change the exponent. */
    fate->status =
        regime == REGIME_CHAOTIC && size_of_motion(window, space) < LEAST_SIZE ? STATUS_UNRESOLVED : STATUS_OK;
    if (fate->status != STATUS_OK) return;
    const bool is_exempt = regime == REGIME_QUASIPERIODIC && fills_space(window, space);
    if (regime == REGIME_UNDECIDED || !(is_exempt || is_damped(probe, approach, window->length, scratch)))
        return;
    fate->regime = regime;
    fate->number[FATE_LYAPUNOV] = part.mean * WINDOW_PARTS / window->length;
    for (int i = 0; i < space->size; i++) {
        const int item = item_of_coordinate(space, i);
        /* In chaos a weight would only waste samples. */
        fate->list[FATE_RATE][i] = regime == REGIME_CHAOTIC ? (window->last[item] - window->start[item]) /
                                                                  (window->last_time - window->from)
                                                            : window->advance[item] / window->weight;
    }
    const Moments *half = window->half;
    for (int i = 0; i < 2 * space->items; i++) {
        fate->centre[i] = window->origin[i] + (mean_of(&half[0], i) + mean_of(&half[1], i)) / 2;
        fate->spread[i] = sqrt(fmax(variance_of(&half[0], i) + variance_of(&half[1], i), 0) / 2);
    }
}
