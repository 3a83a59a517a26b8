/* Finds the pair's steady states and their folds, and judges their stability. */
#include "orbits/steady.h"
#include "base/basics.h"
#include "numerics/roots.h"

static void find_curvatures(Pair pair, Steady *steady)
{
    const double c1 = cos(steady->theta[0]);
    const double c2 = cos(steady->theta[1]);
    const double middle = (c1 + c2) / 2 + pair.k;
    const double spread = sqrt(square((c1 - c2) / 2) + square(pair.k));
    steady->soft = middle - spread;
    steady->stiff = middle + spread;
}

SteadyKind steady_kind(Pair pair, const Steady *steady)
{
    const double critical = square(pair.damping) / 4;
    if (steady->soft > 1e-7) return STEADY_STABLE; /* at a fold, rounding leaves this much either way */
    return steady->soft < -3 * critical && steady->stiff > critical ? STEADY_SHILNIKOV : STEADY_UNSTABLE;
}

double steady_growth_rate(Pair pair, const Steady *steady)
{
    const double half = pair.damping / 2;
    const double discriminant = square(half) - steady->soft;
    return discriminant > 0 ? -steady->soft / (half + sqrt(discriminant)) : -half;
}

bool steady_near(Pair pair, const double *state, Steady *steady)
{
    double x[4] = {state[0], state[1], 0, 0};
    double rates[4];
    for (int iteration = 0; iteration < 12; iteration++) {
        pair_rates(pair, x, rates);
        const double a = cos(x[0]) + pair.k;
        const double d = cos(x[1]) + pair.k;
        const double determinant = a * d - square(pair.k);
        const double first = (d * rates[2] + pair.k * rates[3]) / determinant;
        const double second = (pair.k * rates[2] + a * rates[3]) / determinant;
        const double size = MAX(fabs(first), fabs(second));
        if (!(size < 0.7)) return false;
        x[0] += first;
        x[1] += second;
        if (size > 1e-9) continue;
        pair_rates(pair, x, rates);
        *steady = (Steady){.theta = {x[0], x[1]}, .residual = MAX(fabs(rates[2]), fabs(rates[3]))};
        find_curvatures(pair, steady);
        return true;
    }
    return false;
}

/* No third derivative of the potential exceeds 1.  So it is convex within `soft` of the minimum, and at that
 * distance has risen by soft^3 / 3 at least. */
bool steady_traps(Pair pair, const Steady *steady, const double *state)
{
    const double distance = sqrt(square(state[0] - steady->theta[0]) + square(state[1] - steady->theta[1]));
    const double most_energy =
        (square(state[2]) + square(state[3]) + (steady->stiff + distance / 3) * square(distance)) / 2;
    return steady_kind(pair, steady) == STEADY_STABLE && distance < steady->soft &&
           most_energy < steady->soft * square(steady->soft) / 3;
}

bool can_search_steady_states(Pair pair)
{
    const double largest = 1e8; /* its rounding stays below the 1e-7 that tells a stable state */
    return pair.k == 0 || (pair.k <= largest && fabs(pair.Ic) <= largest * MIN(pair.k, 1));
}

typedef struct {
    const Solver *solver;
    Pair pair;
    int sign; /* which sheet of folds */
    void (*visit_state)(void *context, const Steady *steady);
    void (*visit_fold)(void *context, double torque);
    void *context;
} Search;

static double second_angle(Pair pair, double theta1)
{
    return theta1 - (pair.I + pair.Ic - sin(theta1)) / pair.k;
}

/* The sum of the two equations, with theta2 taken from the first. */
static double imbalance(void *context, double theta1, double *slope)
{
    const Pair pair = ((const Search *)context)->pair;
    const double theta2 = second_angle(pair, theta1);
    *slope = cos(theta1) + cos(theta2) * (1 + cos(theta1) / pair.k);
    return sin(theta1) + sin(theta2) - 2 * pair.I;
}

static double whole_turns_above(double angle) { return TWO_PI * floor((angle + M_PI + 1e-12) / TWO_PI); }

static bool found_state(void *context, double theta1)
{
    const Search *search = context;
    const double shift = whole_turns_above(theta1);
    Steady steady = {.theta = {MAX(theta1 - shift, -M_PI), second_angle(search->pair, theta1) - shift}};
    find_curvatures(search->pair, &steady);
    search->visit_state(search->context, &steady);
    return !cancelled(search->solver);
}

/* The angles at which one free pendulum balances its torque. */
static int balance_angles(double torque, double *angle)
{
    if (fabs(torque) > 1 + 1e-15) return 0;
    angle[0] = asin(clamp(torque, -1, 1));
    angle[1] = MAX(M_PI - angle[0] - whole_turns_above(M_PI - angle[0]), -M_PI);
    return fabs(torque) < 1 - 1e-15 ? 2 : 1;
}

void for_each_steady_state(const Solver *solver, Pair pair, void (*visit)(void *, const Steady *),
                           void *context)
{
    if (pair.k == 0) {
        double first[2];
        double second[2];
        const int firsts = balance_angles(pair.I + pair.Ic, first);
        const int seconds = balance_angles(pair.I - pair.Ic, second);
        for (int i = 0; i < firsts * seconds; i++) {
            Steady steady = {.theta = {first[i / seconds], second[i % seconds]}};
            find_curvatures(pair, &steady);
            visit(context, &steady);
        }
        return;
    }
    if (fabs(pair.I) > 1) return;
    Search search = {.solver = solver, .pair = pair, .visit_state = visit, .context = context};
    const RootSearch roots = {.function = imbalance,
                              .found = found_state,
                              .context = &search,
                              .greatest_bend = 1 + square(1 + 1 / pair.k) + 1 / pair.k,
                              .noise = 4e-16 * (4 + (2 + fabs(pair.Ic)) / pair.k)};
    /* One turn, starting where there is no root, lest one be met at both ends. */
    double from = -3;
    double slope = 0;
    for (int tries = 0; tries < 9 && fabs(imbalance(&search, from, &slope)) < 1e-6; tries++) from += 0.1;
    find_all_roots(&roots, from, from + TWO_PI);
}

/* With the mean angle s and half the separation d, a steady state has I = sin s cos d and
 * Ic = cos s sin d + 2 k d, and its Hessian is singular where cos s takes one of these two values. */
static double fold_cosine(const Search *search, double d, double *slope)
{
    const double k = search->pair.k;
    const double sine = sin(d);
    const double cosine = cos(d);
    const double radical = sqrt(square(k * cosine) + square(sine));
    *slope = k * sine + search->sign * (1 - square(k)) * sine * cosine / radical;
    return search->sign * radical - k * cosine;
}

static double fold_mismatch(void *context, double d, double *slope)
{
    const Search *search = context;
    const double mean_cosine = fold_cosine(search, d, slope);
    *slope = *slope * sin(d) + mean_cosine * cos(d) + 2 * search->pair.k;
    return mean_cosine * sin(d) + 2 * search->pair.k * d - search->pair.Ic;
}

static bool found_fold(void *context, double d)
{
    const Search *search = context;
    const Pair pair = search->pair;
    double slope = 0;
    const double mean_cosine = fold_cosine(search, d, &slope);
    const bool symmetric = fabs(remainder(pair.Ic, TWO_PI * pair.k)) < 1e-13 * (1 + fabs(pair.Ic));
    const bool pitchfork = symmetric && fabs(d - pair.Ic / (2 * pair.k)) < 1e-3 && fabs(mean_cosine) > pair.k;
    const double torque = sqrt(1 - square(mean_cosine)) * fabs(cos(d));
    if (torque > 1e-12 && !pitchfork) search->visit_fold(search->context, torque);
    return !cancelled(search->solver);
}

void for_each_fold(const Solver *solver, Pair pair, void (*visit)(void *, double), void *context)
{
    if (pair.k == 0) { /* one pendulum folds, while the other is up or down */
        for (int i = 0; fabs(pair.Ic) < 1 && i < (pair.Ic == 0 ? 1 : 2); i++) visit(context, 1 - fabs(pair.Ic));
        return;
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        Search search = {.solver = solver, .pair = pair, .sign = sign, .visit_fold = visit, .context = context};
        const RootSearch roots = {.function = fold_mismatch,
                                  .found = found_fold,
                                  .context = &search,
                                  .greatest_bend = 8 * square(1 + pair.k),
                                  .noise = 1e-15 * (1 + pair.k + fabs(pair.Ic))};
        find_all_roots(&roots, (pair.Ic - 1.01) / (2 * pair.k), (pair.Ic + 1.02) / (2 * pair.k));
    }
}
