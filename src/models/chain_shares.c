/* What the chain's energy shares need at each point: its equilibrium, and two rows of sqrt(S I). */
#include "base/basics.h"
#include "models/chain.h"

/* One step of Newton's method; returns its size, or NaN if the chain is not stable at q. */
static double relax(Law law, bool is_rig, const double *p, int n, double *q)
{
    double sine[MAX_BODIES] = {0};
    double cosine[MAX_BODIES] = {0};
    double shift[MAX_BODIES] = {0};
    double diagonal[MAX_BODIES] = {0};
    double across[MAX_BODIES] = {0};
    for (int i = 0; i < n; i++) {
        sine_cosine(q[i], &sine[i], &cosine[i]);
        diagonal[i] = BODY(i).gravity * (law == LAW_LINEAR ? 1 : cosine[i]);
    }
    chain_force(law, is_rig, p, n, q, sine, cosine, shift);
    for (int i = 0; i < n - 1; i++) {
        const Stiffness k = spring_stiffness(law, p, ROD(i), ROD(i + 1));
        diagonal[i] += BODY(i).right_spring * k.left;
        across[i] = BODY(i).right_spring * k.across;
        const double eliminated = BODY(i + 1).left_spring * k.across / diagonal[i];
        diagonal[i + 1] += BODY(i + 1).left_spring * k.right - eliminated * across[i];
        shift[i + 1] -= eliminated * shift[i];
    }
    double size = 0;
    for (int i = n - 1; i >= 0; i--) {
        if (!(diagonal[i] > 0)) return NAN;
        shift[i] = (shift[i] - (i + 1 < n ? across[i] * shift[i + 1] : 0)) / diagonal[i];
        q[i] += shift[i];
        size = MAX(size, fabs(shift[i]) / (1 + fabs(q[i])));
    }
    return size;
}

static bool settle(Law law, bool is_rig, const double *p, int n, double *q)
{
    for (int iteration = 0; iteration < 20; iteration++) {
        const double size = relax(law, is_rig, p, n, q);
        if (size < 1e-13) return true;
        if (!(size < 0.3 || (law == LAW_LINEAR && isfinite(size)))) break;
    }
    return false;
}

/* Follows the hanging position while the torques are turned up. */
static bool find_equilibrium(const System *system, Law law, const double *coefficient, double *rest)
{
    const int n = system->size;
    const bool is_rig = system_is_rig(system);
    const int between_torques = is_rig ? RIG_ITEMS : 1;
    bool driven = false;
    for (int i = 0; i < n; i++) driven |= pendulum(is_rig, coefficient, i).torque != 0;
    if (!driven) return true;

    double p[RIG_ITEMS * MAX_BODIES] = {0};
    double trial[MAX_BODIES] = {0};
    copy_numbers(p, coefficient, system->coefficients);
    double load = 0;
    double increase = 1;
    while (load < 1 && increase > 1e-9) {
        const double next = MIN(1, load + increase);
        for (int i = 0; i < n; i++)
            p[TORQUE + between_torques * i] = next * pendulum(is_rig, coefficient, i).torque;
        copy_numbers(trial, rest, n);
        if (settle(law, is_rig, p, n, trial)) {
            copy_numbers(rest, trial, n);
            load = next;
        } else {
            increase /= 2;
        }
    }
    return load == 1;
}

bool chain_share_setup(const System *system, const Point *point, bool linear, int source, int target,
                       double *setup)
{
    const int n = system->size;
    const double *p = point->coefficient;
    const bool is_rig = system_is_rig(system);
    double rest[MAX_BODIES];
    double frequency[MAX_BODIES];
    double room[MAX_BODIES * MAX_BODIES];
    for (int i = 0; i < n; i++) rest[i] = 0;
    const bool found = find_equilibrium(system, linear ? LAW_LINEAR : system->law, p, rest);
    const double *shape = chain_modes(system, p, frequency, room);
    if (!shape) return false;

    double offset = 0;
    double *body = setup + SHARE_BODIES;
    for (int i = 0; i < n; i++, body += BODY_ITEMS) {
        const double weight = weight_of(system, p, i);
        body[BODY_REST] = rest[i];
        body[BODY_TO_SOURCE] = 0;
        body[BODY_TO_TARGET] = 0;
        for (int mode = 0; mode < n; mode++) {
            const double along = frequency[mode] * shape[mode * n + i] * weight;
            body[BODY_TO_SOURCE] += shape[mode * n + source] * along;
            body[BODY_TO_TARGET] += shape[mode * n + target] * along;
        }
        body[BODY_INERTIA] = square(weight);
        body[BODY_GRAVITY] = square(weight) * BODY(i).gravity;
        body[BODY_SPRING] = square(weight) * BODY(i).left_spring;
        offset += (body[BODY_GRAVITY] + body[BODY_SPRING]) * square(rest[i]);
    }
    setup[SHARE_FLOOR] = 1e-280 + 1e-16 * offset; /* half the digits of the angles */
    setup[SHARE_SOURCE] = source;
    setup[SHARE_TARGET] = target;
    return found;
}
