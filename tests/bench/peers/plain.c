/* Textbook scalar RK4 with the C library's sine. The setting is the number of steps. */
#include "equations.h"
#include "timing.h"

/* The chain's linear model is integrated alongside, in the second half of the state. */
#define SIZE (WORKLOAD == CHAIN ? 2 * STATE_SIZE : STATE_SIZE)

static inline void whole_derivative(Point point, const double *state, double *rate)
{
    derivative(point, 0, state, rate); /* none of its workloads is driven */
#if WORKLOAD == CHAIN
    const double *linear = state + STATE_SIZE;
    double left = point.second / 4 * (linear[0] - linear[1]),
           right = point.second / 4 * (linear[1] - linear[2]);
    for (int i = 0; i < 3; i++) rate[6 + i] = linear[3 + i];
    rate[9] = -CHAIN_GRAVITY * linear[0] - left;
    rate[10] = -CHAIN_GRAVITY * linear[1] + left - right;
    rate[11] = -CHAIN_GRAVITY * linear[2] + right;
#endif
}

static inline void rk4_step(Point point, double *state, double h)
{
    double k1[SIZE], k2[SIZE], k3[SIZE], k4[SIZE], stage[SIZE];
    whole_derivative(point, state, k1);
    for (int i = 0; i < SIZE; i++) stage[i] = state[i] + h / 2 * k1[i];
    whole_derivative(point, stage, k2);
    for (int i = 0; i < SIZE; i++) stage[i] = state[i] + h / 2 * k2[i];
    whole_derivative(point, stage, k3);
    for (int i = 0; i < SIZE; i++) stage[i] = state[i] + h * k3[i];
    whole_derivative(point, stage, k4);
    for (int i = 0; i < SIZE; i++) state[i] += h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

static void sweep(double steps, Result *results)
{
    for (int index = 0; index < POINTS; index++) {
        Point point = grid_point(index);
        double state[2 * STATE_SIZE], error = 0;
        set_start(point, state);
        set_start(point, state + STATE_SIZE);
        for (int step = 0; step < (int)steps; step++) {
            rk4_step(point, state, DURATION / steps);
            for (int i = 0; WORKLOAD == CHAIN && i < COORDINATES; i++)
                error = larger(error, fabs(state[i] - state[STATE_SIZE + i]));
        }
        for (int i = 0; i < STATE_SIZE; i++) results[index].state[i] = state[i];
        results[index].linear_error = error;
    }
}

int main(int argc, char **argv) { return time_sweep(argc, argv, sweep); }
