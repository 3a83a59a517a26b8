/* The equations of motion as the user of a scalar solver writes them. */
#ifndef EQUATIONS_H
#define EQUATIONS_H
#include "workload.h"
#ifndef __cplusplus
#include <tgmath.h>
#endif

#ifndef REAL
#define REAL double
#endif

static inline void set_start(Point point, REAL *state)
{
    for (int i = 0; i < STATE_SIZE; i++) state[i] = 0;
#if WORKLOAD == CHAIN
    state[2] = point.first;
#elif WORKLOAD == PAIR
    (void)point;
    state[2] = state[3] = PAIR_START_SPEED;
#elif WORKLOAD == DOUBLE
    state[0] = point.first;
    state[1] = point.second;
#elif WORKLOAD == DRIVEN
    (void)point;
    state[0] = DRIVEN_START;
#else
    /* Both springs at their hanging lengths, swung aside as one. The order is x1, x2, y1, y2. */
    REAL upper = 1 + 2 * ELASTIC_GRAVITY / point.second, lower = 1 + ELASTIC_GRAVITY / point.second;
    state[0] = upper * sin(point.first);
    state[1] = (upper + lower) * sin(point.first);
    state[2] = -upper * cos(point.first);
    state[3] = -(upper + lower) * cos(point.first);
#endif
}

static inline void derivative(Point point, REAL time, const REAL *state, REAL *rate)
{
    (void)time;
    REAL *acceleration = rate + COORDINATES;
    for (int i = 0; i < COORDINATES; i++) rate[i] = state[COORDINATES + i];
#if WORKLOAD == CHAIN
    REAL left = point.second / 4 * sin(state[0] - state[1]),
         right = point.second / 4 * sin(state[1] - state[2]);
    acceleration[0] = -CHAIN_GRAVITY * sin(state[0]) - left;
    acceleration[1] = -CHAIN_GRAVITY * sin(state[1]) + left - right;
    acceleration[2] = -CHAIN_GRAVITY * sin(state[2]) + right;
#elif WORKLOAD == PAIR
    REAL spring = PAIR_COUPLING * (state[0] - state[1]);
    acceleration[0] = point.first - PAIR_DAMPING * state[2] - sin(state[0]) - spring;
    acceleration[1] = point.second - PAIR_DAMPING * state[3] - sin(state[1]) + spring;
#elif WORKLOAD == DOUBLE
    (void)point;
    REAL sine = sin(state[0] - state[1]), cosine = cos(state[0] - state[1]);
    REAL upper = -sine * state[3] * state[3] - 2 * DOUBLE_GRAVITY * sin(state[0]);
    REAL lower = sine * state[2] * state[2] - DOUBLE_GRAVITY * sin(state[1]);
    acceleration[0] = (upper - cosine * lower) / (2 - cosine * cosine);
    acceleration[1] = (2 * lower - cosine * upper) / (2 - cosine * cosine);
#elif WORKLOAD == DRIVEN
    acceleration[0] = point.first * cos(point.second * time) - DRIVEN_DAMPING * state[1] - sin(state[0]);
#else
    REAL dx = state[1] - state[0], dy = state[3] - state[2];
    REAL upper = point.second * (1 - 1 / sqrt(state[0] * state[0] + state[2] * state[2]));
    REAL lower = point.second * (1 - 1 / sqrt(dx * dx + dy * dy));
    acceleration[0] = lower * dx - upper * state[0];
    acceleration[1] = -lower * dx;
    acceleration[2] = lower * dy - upper * state[2] - ELASTIC_GRAVITY;
    acceleration[3] = -lower * dy - ELASTIC_GRAVITY;
#endif
}

/* Unlike fmax, this compiles to one instruction. */
static inline double larger(double a, double b) { return a > b ? a : b; }
#endif
