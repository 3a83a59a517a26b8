/* Extremes and integrals come from the dense output. */
#include "attractors/profile.h"
#include "integrate/dense.h"

Polynomial path_of_observable(const double *observable, Driver *driver, int lane)
{
    const int size = driver->flow.now.size;
    double weights[2 * MAX_ITEMS];
    for (int i = 0; i < size; i++) {
        weights[i] = observable[i];
        weights[size + i] = 0;
    }
    return dense_combination(driver, lane, weights);
}

void widen_excursion(Excursion *excursion, const Polynomial *path)
{
    const Local end = local_at(path, MAX_DEGREE, 1);
    const bool turns = path->c[1] * end.slope < 0;
    const double extreme =
        turns ? value_at(path, MAX_DEGREE, turning_point(path, MAX_DEGREE, path->c[1], end.slope)) : end.value;
    excursion->least = MIN(excursion->least, MIN(extreme, end.value));
    excursion->most = MAX(excursion->most, MAX(extreme, end.value));
}

static int signals_in(const Profile *profile) { return profile->observable ? 1 : profile->space->size; }

static void add_step(void *context, Driver *driver, int lane)
{
    static const double mean_of_power[MAX_DEGREE + 1] = {1,      1. / 2, 1. / 3, 1. / 4,
                                                         1. / 5, 1. / 6, 1. / 7, 1. / 8};
    Profile *profile = context;
    const Space *space = profile->space;
    for (int i = 0; i < signals_in(profile); i++) {
        Excursion *excursion = &profile->of[i];
        if (isnan(excursion->mean)) continue;
        const Polynomial path =
            profile->observable ? path_of_observable(profile->observable, driver, lane)
                                : dense_item(driver, lane, place_in_state(space, item_of_coordinate(space, i)));
        widen_excursion(excursion, &path);
        excursion->mean += interval_of(driver, lane) / profile->cycle->period *
                           dot_product(path.c, mean_of_power, MAX_DEGREE + 1);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the segments' ends are written there */
bool cycle_profile(Probe *probe, const Cycle *cycle, const double *observable, Profile *profile, double *ends)
{
    const Space *space = &probe->space;
    profile->observable = observable;
    profile->space = space;
    profile->cycle = cycle;
    bool any_stays = false;
    for (int i = 0; i < signals_in(profile); i++) {
        const bool stays = observable || cycle->turns[item_of_coordinate(space, i)] == 0;
        profile->of[i] = stays ? (Excursion){.least = INFINITY, .most = -INFINITY} : (Excursion){NAN, NAN, NAN};
        any_stays |= stays;
    }
    Segments all = segments_of(cycle);
    all.to = ends;
    all.watch = any_stays ? add_step : NULL;
    all.context = profile;
    return !(any_stays || ends) || probe_run(probe, &all);
}

double cycle_extent(Probe *probe, const Cycle *cycle)
{
    double extent = 0;
    for (int phase = 0; phase < (cycle->drive_cycles ? 7 : 1) && extent <= LEAST_EXTENT; phase++) {
        double rates[MAX_ITEMS];
        probe_rates(probe, cycle->x, fmod(0.1 + phase * M_SQRT2, 1) * cycle->period, rates, NULL);
        extent = fmax(extent, size_of_change(&probe->space, cycle->x, rates) * cycle->period);
    }
    if (!cycle->drive_cycles || extent > LEAST_EXTENT) return extent;
    /* A brief pulse can fall between those phases. */
    Profile profile;
    if (!cycle_profile(probe, cycle, NULL, &profile, NULL)) return INFINITY;
    for (int i = 0; i < probe->space.size; i++) {
        const double amplitude = amplitude_in(profile.of[i]);
        const double scale = scale_of(&probe->space, cycle->x, item_of_coordinate(&probe->space, i));
        extent = isnan(amplitude) ? INFINITY : fmax(extent, amplitude / scale);
    }
    return extent;
}
