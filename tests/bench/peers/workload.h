/* The grids that the peers sweep; workloads.py holds the same ones as studies. Build with -DWORKLOAD=NAME. */
#ifndef WORKLOAD_H
#define WORKLOAD_H
#include <math.h>

#define CHAIN 1
#define PAIR 2
#define ELASTIC 3
#define DOUBLE 4
#define DRIVEN 5

#define SIDE 32
#define POINTS (SIDE * SIDE)
#define COORDINATES (WORKLOAD == CHAIN ? 3 : WORKLOAD == ELASTIC ? 4 : WORKLOAD == DRIVEN ? 1 : 2)
#define STATE_SIZE (2 * COORDINATES)
#define DURATION (WORKLOAD == PAIR || WORKLOAD == DRIVEN ? 200.0 : 20.0)

#define CHAIN_GRAVITY (9.80665 / 3.0) /* g / 2a */
#define PAIR_DAMPING 0.5
#define PAIR_COUPLING 0.1
#define PAIR_START_SPEED 2.0
#define ELASTIC_GRAVITY 9.81
#define DOUBLE_GRAVITY 9.81
#define DRIVEN_DAMPING 0.5
#define DRIVEN_START 0.2

/* Peers with long steps look at the linear model's error this often; pendsweep finds its true maximum. */
#define SAMPLE_INTERVAL 0.02

/* The pair's two torques, the double pendulum's two angles, or a drive's size and frequency; otherwise the
 * starting angle and the spring constant. */
typedef struct {
    double first, second;
} Point;

typedef struct {
    double state[8];     /* coordinates, then velocities */
    double linear_error; /* chain only */
} Result;

static inline Point grid_point(int index)
{
    int row = index / SIDE, column = index % SIDE;
    double u = row / (SIDE - 1.0), v = column / (SIDE - 1.0), degree = M_PI / 180;
    if (WORKLOAD == CHAIN) return (Point){(1 + 59 * u) * degree, 0.5 + 9.5 * v};
    if (WORKLOAD == PAIR) return (Point){1.5 * u, 1.5 * v};
    if (WORKLOAD == DOUBLE) return (Point){(1 + 44 * u) * degree, (1 + 44 * v) * degree};
    if (WORKLOAD == DRIVEN) return (Point){0.1 + 0.5 * u, 0.5 + v};
    return (Point){(1 + 14 * u) * degree, 30 + 30 * v};
}

/* The linear chain, released from the last pendulum, is the sum of three modes. */
static inline double mode_stiffness(Point point, int mode)
{
    const double eigenvalue[3] = {0, 1, 3};
    return CHAIN_GRAVITY + eigenvalue[mode] * point.second / 4;
}

static inline double mode_amplitude(Point point, int mode)
{
    const double divisor[3] = {3, 2, 6};
    return point.first / divisor[mode];
}
#endif
