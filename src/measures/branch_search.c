/* Finds a point's first orbit, and follows the branches from it. */
#include "measures/branch_search.h"
#include "base/basics.h"

static const double LOOSEST_TOLERANCE = 1e-10; /* of the integration along a branch */
static const double MARGIN = 30;               /* by which it aims below the study's tolerance */

const char *const varied_parameter_names[] = {"I", "Ic", "k", "damping", NULL};

Fault branch_check(const System *system, const Point *point, Settings options)
{
    if (isnan(setting(options, GUESS_PERIOD)) != isnan(setting(options, GUESS_TUMBLES)))
        return (Fault){.why = "guess_period and guess_tumbles go together; give both or neither",
                       .options = BIT(GUESS_TUMBLES)};
    if (setting(options, GUESS_TUMBLES) == 0)
        return (Fault){.why = "no periodic orbit has 0 tumbles; guess_tumbles has the sign of I",
                       .options = BIT(GUESS_TUMBLES)};
    if (setting(options, VARY) >= PAIR_K && setting(options, TO) <= 0)
        return (Fault){.why = "a branch needs k and damping above 0; `to` must be above 0", .options = BIT(TO)};
    if (pair_at(system, point).k == 0)
        return (Fault){
            .why = "uncoupled pendulums have no common orbit; k must be above 0 (with Ic = 0 the pair then "
                   "moves as one)",
            .parameters = BIT(PAIR_K)};
    return needs_damping(system, point, options);
}

static bool solve_for(Shooter *shooter, Orbit *orbit, const double *state, int free)
{
    const Aim aim = {.free = {free}, .accuracy = 1e-8, .most_iterations = 20};
    Convergence convergence;
    return shooter_guess(shooter, orbit, state) && shoot(shooter, orbit, &aim, &convergence);
}

/* Near a homoclinic orbit the period pins the torque, while the torque cannot pin the period. */
static bool orbit_through(Shooter *shooter, Orbit *orbit, const double *state, int vary)
{
    const Orbit given = *orbit;
    if (solve_for(shooter, orbit, state, ORBIT_PERIOD)) return true;
    orbit->pair = given.pair;
    orbit->period = given.period;
    return solve_for(shooter, orbit, state, vary) &&
           fabs(orbit_value(orbit, vary) - orbit_value(&given, vary)) < 1e-6;
}

static Status find_first_orbit(Shooter *shooter, const Point *point, Settings options, Orbit *orbit)
{
    const System *system = shooter->solver->system;
    const Space space = space_of(system);
    Approach *job = take_approaches(system, shooter->arena, 1);
    begin_approach_at(job, &space, point, options, point->start);
    const bool guessed = !isnan(setting(options, GUESS_PERIOD));
    if (!guessed) {
        find_pair_fates(shooter->solver, job, 1);
        if (job->fate.status != STATUS_OK) return job->fate.status;
        if (job->fate.regime != REGIME_PERIODIC) return STATUS_NO_ORBIT;
        for (int i = 1; i >= 0; i--) job->fate.x[i] -= TWO_PI * round(job->fate.x[0] / TWO_PI);
    }
    *orbit =
        (Orbit){.pair = pair_at(system, point),
                .period = guessed ? setting(options, GUESS_PERIOD) : job->fate.number[FATE_PERIOD],
                .tumbles = (int)(guessed ? setting(options, GUESS_TUMBLES) : job->fate.list[FATE_TURNS][0])};
    return orbit_through(shooter, orbit, job->fate.x, (int)setting(options, VARY)) ? STATUS_OK
                                                                                   : STATUS_NO_ORBIT;
}

void search_branches(BranchSearch *search, const Batch *batch, Point *point, OrbitNote *note)
{
    const Settings options = options_of(batch->slots, point);
    *search = (BranchSearch){.slots = batch->slots, .point = point};
    search->request = (BranchRequest){.vary = (int)setting(options, VARY),
                                      .to = setting(options, TO),
                                      .max_period = setting(options, MAX_PERIOD),
                                      .doublings = (int)setting(options, DOUBLINGS),
                                      .max_steps = (int)setting(options, MOST_STEPS),
                                      .max_branches = most_branches(options),
                                      .max_events = (int)setting(options, MAX_EVENTS),
                                      .note = note,
                                      .context = search};
    shooter_create(&search->shooter, batch->solver, &search->arena);
    search->shooter.tolerance =
        point->tolerance > 0 ? MIN(point->tolerance / MARGIN, LOOSEST_TOLERANCE) : LOOSEST_TOLERANCE;
    if (search->arena.failed) return;
    Orbit first = {0};
    search->branches.status = find_first_orbit(&search->shooter, point, options, &first);
    if (search->branches.status == STATUS_OK)
        search->branches = follow_branches(&search->shooter, &first, &search->request);
    point_flag(point, search->branches.status);
    note_branch_limits(batch->slots, point, search->branches.has_met);
}

bool search_each_point(const Batch *batch, OrbitNote *note, void (*report)(BranchSearch *search))
{
    bool enough_memory = true;
    for (int i = 0; enough_memory && i < batch->count; i++) {
        BranchSearch search;
        search_branches(&search, batch, batch->points[i], note);
        report(&search);
        flag_if_cancelled(batch, batch->points[i]);
        enough_memory = !search.arena.failed;
        arena_free(&search.arena);
    }
    return enough_memory;
}
