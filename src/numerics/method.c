/* The coefficients and limits of each method. */
#include "numerics/method.h"
#include "numerics/dop853.h"
#include <stddef.h>

const Method rk4 = {
    .name = "rk4",
    .summary = "the classical Runge-Kutta method",
    .order = 4,
    .stages = 4,
    .tableau =
        &(const Tableau){.rows = 5, .a = {{0}, {0.5}, {0, 0.5}, {0, 0, 1}, {1. / 6, 1. / 3, 1. / 3, 1. / 6}}},
    .cost = 3,
    .stable_swing = 2.82,
    .stable_decay = 2.78,
    .coarse_swing = 0.35,
    .sharpest = 2,
    .longest = 0.25,
    .error_constant = 6e-3,
    .sharpness_weight = 0.4,
    .fine_steps = 4,
    .coarse_steps = 1,
};

/* Blanes and Moan, J. Comput. Appl. Math. 142 (2002) 313: SRKN 11b. */
const Method split6 = {
    .name = "split6",
    .summary = "a symplectic splitting method of 11 stages (Blanes and Moan); not for drag",
    .order = 6,
    .stages = 11,
    .splitting = &(const Splitting){.drift = {0.123229775946271, 0.290553797799558, -0.127049212625417,
                                              -0.246331761062075, 0.357208872795928},
                                    .kick = {0.0414649985182624, 0.198128671918067, -0.0400061921041533,
                                             0.0752539843015807, -0.0115113874206879}},
    .cost = 11,
    .stable_swing = 6,
    .stable_decay = 4,
    .coarse_swing = 1.5,
    .sharpest = 5,
    .longest = 2.2,
    .error_constant = 8e-8,
    .sharpness_weight = 0.55,
    .fine_steps = 3,
    .coarse_steps = 2,
};

/* Blanes, Casas and Escorihuela-Tomas (2022): A17. */
const Method split8 = {
    .name = "split8",
    .summary = "a symplectic splitting method of 17 stages (Blanes, Casas and Escorihuela-Tomas); not for drag",
    .order = 8,
    .stages = 18,
    .splitting =
        &(const Splitting){.drift = {0.0520924343840339019, 0.225287493267702171, 0.416276189612257097,
                                     -0.384567270213950374, 0.0997271783470514844, -0.108833834399100216,
                                     0.222010736648991680, 0.523879522036734269},
                           .kick = {0, 0.145850304812644743, 0.255156544139293950, 0.0181334688208317253,
                                    -0.179040110299264560, -0.118470801433302242, 0.186461689273821091,
                                    0.459041581767136830, -0.00366083627031835905}},
    .cost = 17,
    .stable_swing = 6,
    .stable_decay = 4,
    .coarse_swing = 2,
    .sharpest = 6,
    .longest = 2.6,
    .error_constant = 6e-8,
    .sharpness_weight = 0.39,
    .fine_steps = 3,
    .coarse_steps = 2,
};

const Method dop853 = {
    .name = "dop853",
    .summary = "a Runge-Kutta method of 12 stages (Dormand and Prince), for any forces",
    .order = 8,
    .stages = 12,
    .tableau = &dop853_tableau,
    .cost = 24,
    .stable_swing = 5.9,
    .stable_decay = 6.3,
    .coarse_swing = 1.5,
    .sharpest = 5,
    .longest = 2,
    .error_constant = 5e-8,
    .sharpness_weight = 0.6,
    .fine_steps = 3,
    .coarse_steps = 2,
};

const Method rkn12 = {
    .name = "rkn12",
    .order = 12,
    .sure_order = 7,
    .stages = 17,
    .cost = 24,
    .sharpest = 8,
    .fine_steps = 3,
    .coarse_steps = 2,
    .longest = 4,
    .error_constant = 2e-12,
    .sharpness_weight = 0.7,
};

const Method *const methods[] = {&rk4, &split6, &split8, &dop853, NULL};
_Static_assert(sizeof methods / sizeof *methods - 1 <= MAX_LISTED_METHODS, "raise MAX_LISTED_METHODS");

static double symmetric_weight(const double *leading, int count, int place)
{
    const int listed = (count - 1) / 2;
    if (place < listed) return leading[place];
    if (count - 1 - place < listed) return leading[count - 1 - place];
    double rest = 1;
    for (int i = 0; i < listed; i++) rest -= 2 * leading[i];
    return rest / (count - 2 * listed);
}

double splitting_drift(const Method *method, int stage)
{
    return symmetric_weight(method->splitting->drift, method->stages, stage);
}

double splitting_kick(const Method *method, int stage)
{
    return symmetric_weight(method->splitting->kick, method->stages + 1, stage);
}

NystromRow nystrom_row(const Tableau *tableau, const double *weights)
{
    NystromRow row = {0};
    for (int j = 0; j < tableau->rows; j++) {
        if (weights[j] == 0) continue;
        row.node += weights[j];
        row.velocity[j] = weights[j];
        for (int k = 0; k < j; k++) row.position[k] += weights[j] * tableau->a[j][k];
    }
    return row;
}
