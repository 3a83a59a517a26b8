/* The pair's theory of rest, its rule for chaos, and its two pendulums without a spring. */
#include "orbits/settle.h"
#include "orbits/steady.h"

/* Chaos must last far longer than damping acts. */
static const double SHORTEST_WINDOW = 1000;
static const double DAMPING_TIMES = 100;

static bool is_trapped(const Point *point, Fate *fate)
{
    const Pair pair = pair_with(point->coefficient);
    Steady steady;
    if (!steady_near(pair, fate->x, &steady) || !steady_traps(pair, &steady, fate->x)) return false;
    copy_numbers(fate->x, (const double[]){steady.theta[0], steady.theta[1], 0, 0}, 4);
    fate->number[FATE_LYAPUNOV] = steady_growth_rate(pair, &steady);
    fate->number[FATE_RESIDUAL] = steady.residual;
    return true;
}

/* Its multipliers pair up with products below 1, so no orbit gives birth to a torus, and none is looked for. */
static const Theory theory = {
    .is_trapped = is_trapped, .has_no_tori = true, .observable = (const double[]){1, -1}};

static void forget_regime(Fate *fate)
{
    fate->regime = REGIME_UNDECIDED;
    for (int i = 0; i < FATE_NUMBERS; i++)
        if (i != FATE_TIME) fate->number[i] = NAN;
    fate->list[FATE_TURNS][0] = NAN;
    fate->observable = (Excursion){NAN, NAN, NAN};
    for (int i = 0; i < 2; i++) fate->list[FATE_RATE][i] = NAN;
}

/* Chaos also needs power, which only a mean torque gives.  However weak, a spring lets the two turn only
 * together. */
static void complete(Approach *approach)
{
    const Pair pair = pair_with(approach->point->coefficient);
    Fate *fate = &approach->fate;
    const double window = approach->max_time - window_opens_at(approach);
    const bool may_be_chaotic = pair.I != 0 && window > MAX(SHORTEST_WINDOW, DAMPING_TIMES / pair.damping);
    const bool winds_up =
        fate->regime == REGIME_PERIODIC && fate->list[FATE_TURNS][0] != fate->list[FATE_TURNS][1];
    if (winds_up || fate->regime == REGIME_QUASIPERIODIC || (fate->regime == REGIME_CHAOTIC && !may_be_chaotic))
        forget_regime(fate);
    const double separation = fate->x[0] - fate->x[1];
    if (fate->regime == REGIME_REST) fate->observable = (Excursion){separation, separation, separation};
}

/* One pendulum of an uncoupled pair, beside a partner that hangs still. */
typedef struct {
    Point point;
    double coefficient[PAIR_COEFFICIENTS];
} Single;

static void begin_single(const Space *space, const Approach *both, int body, Single *single, Approach *approach)
{
    single->point = *both->point;
    single->point.coefficient = single->coefficient;
    single->coefficient[DAMPING] = both->point->coefficient[DAMPING];
    single->coefficient[DRIVE] = both->point->coefficient[DRIVE + body];
    approach_begin(approach, space, &single->point,
                   (const double[]){both->start[body], 0, both->start[2 + body], 0});
    approach->max_time = both->max_time;
    approach->max_tumbles = both->max_tumbles;
}

static void join_singles(const Approach *singles, Fate *both)
{
    const Fate *first = &singles[0].fate;
    const Fate *second = &singles[1].fate;
    both->status = worse_status(first->status, second->status);
    both->number[FATE_TIME] = MAX(first->number[FATE_TIME], second->number[FATE_TIME]);
    copy_numbers(both->x, (const double[]){first->x[0], second->x[0], first->x[2], second->x[2]}, 4);
    if (first->regime > REGIME_PERIODIC || second->regime > REGIME_PERIODIC) return;
    both->regime =
        first->regime == REGIME_REST && second->regime == REGIME_REST ? REGIME_REST : REGIME_UNCOUPLED;
    both->list[FATE_RATE][0] = first->list[FATE_RATE][0];
    both->list[FATE_RATE][1] = second->list[FATE_RATE][0];
    both->number[FATE_RESIDUAL] = MAX(first->number[FATE_RESIDUAL], second->number[FATE_RESIDUAL]);
    if (both->regime != REGIME_REST) return;
    both->list[FATE_TURNS][0] = 0;
    both->number[FATE_LYAPUNOV] = MAX(first->number[FATE_LYAPUNOV], second->number[FATE_LYAPUNOV]);
}

static bool is_uncoupled(const Approach *approach) { return approach->point->coefficient[COUPLING] == 0; }

/* The coupled pairs and the single pendulums of the others go through the lanes together. */
bool find_pair_fates(const Solver *solver, Approach *approaches, int count)
{
    const Space space = space_of(solver->system);
    int singles = 0;
    for (int i = 0; i < count; i++) singles += is_uncoupled(&approaches[i]) ? 2 : 0;
    Arena arena = {0};
    Approach *runs = TAKE(&arena, Approach, count + singles / 2);
    Approach *spare = take_approaches(solver->system, &arena, singles);
    Single *single = TAKE(&arena, Single, singles);
    int filled = 0;
    for (const Approach *pair = approaches; !arena.failed && pair < approaches + count; pair++) {
        if (!is_uncoupled(pair)) runs[filled++] = *pair;
        for (int body = 0; is_uncoupled(pair) && body < 2; body++) {
            runs[filled] = *spare++;
            begin_single(&space, pair, body, single++, &runs[filled++]);
        }
    }
    const bool done = !arena.failed && find_fates(solver, &theory, runs, filled);
    const Approach *run = runs;
    for (Approach *pair = approaches; done && pair < approaches + count; run += is_uncoupled(pair++) ? 2 : 1) {
        pair->stepping = run->stepping;
        if (is_uncoupled(pair))
            join_singles(run, &pair->fate);
        else
            *pair = *run;
        complete(pair);
    }
    arena_free(&arena);
    return done;
}

/* The sines act as loads of at most 1 on a damped linear system.  The box holds all that such loads can
 * sustain, and so every attractor. */
void place_in_pair_box(const Point *point, const double *cube, double *state)
{
    const Pair pair = pair_with(point->coefficient);
    const double ringing = 2 * pair.k - square(pair.damping) / 4;
    const double resonance = ringing > 0 ? 1 / tanh(M_PI * pair.damping / (4 * sqrt(ringing))) : 1;
    const double across = 2 * cube[1] - 1;
    const double separation = pair.k > 0 ? (pair.Ic + resonance * across) / pair.k : M_PI * across;
    const double load = fabs(pair.I) + 1 + (pair.k > 0 ? MIN(resonance, 2) : fabs(pair.Ic));
    state[0] = M_PI * (2 * cube[0] - 1) + separation / 2;
    state[1] = M_PI * (2 * cube[0] - 1) - separation / 2;
    for (int i = 2; i < 4; i++) state[i] = load / pair.damping * (2 * cube[i] - 1);
}

static bool near(double a, double b, double tolerance) { return fabs(a - b) <= tolerance; }

bool is_same_pair_attractor(Probe *probe, const Fate *a, const Fate *b)
{
    if (a->regime != b->regime) return false;
    const double *speed_a = a->list[FATE_RATE];
    const double *speed_b = b->list[FATE_RATE];
    const bool same_speeds = near(speed_a[0], speed_b[0], 1e-5) && near(speed_a[1], speed_b[1], 1e-5);
    if (probe->point->coefficient[COUPLING] == 0)
        return same_speeds; /* one pendulum has at most one rest and one run */
    if (a->regime == REGIME_CHAOTIC) {
        const double width = 2 * MAX(amplitude_in(a->observable), amplitude_in(b->observable));
        return near(speed_a[0], speed_b[0], 0.2 * fabs(speed_a[0])) &&
               near(a->observable.mean, b->observable.mean, 0.1 * width);
    }
    if (a->regime == REGIME_REST && !near(remainder(a->x[0] - b->x[0], TWO_PI), 0, 1e-6)) return false;
    return same_speeds && a->list[FATE_TURNS][0] == b->list[FATE_TURNS][0] &&
           near(a->observable.mean, b->observable.mean, 1e-4) &&
           near(a->observable.most, b->observable.most, 1e-3);
}
