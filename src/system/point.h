/* One point of a grid, on its way from settings to results. */
#pragma once
#include "system/descriptor.h"
#include <stdint.h>

/* These numbers are in stored maps, so only append. */
typedef enum {
    STATUS_PENDING,
    STATUS_OK,
    STATUS_INVALID,
    STATUS_DIVERGED,
    STATUS_TRUNCATED,
    STATUS_UNCONVERGED,
    STATUS_UNRESOLVED,
    STATUS_NO_ORBIT,
    STATUS_STALLED,
    STATUS_COUNT
} Status;

extern const char *const status_names[STATUS_COUNT + 1];
extern const char *const status_meanings[STATUS_COUNT];

/* What to expect of a motion, judged from its start. */
typedef struct {
    double frequency;    /* of the fastest linear mode, or of a drive if that is faster */
    double decay;        /* the fastest rate of damping */
    double fading_decay; /* the part of that which fades with the speed, as quadratic drag does */
    double sharpness;    /* the peak of Equations.sharpness */
    double amplitude;    /* of the oscillating part of the state */
    double memory;       /* the time over which errors add up */
    int order_limit;   /* 0, or the order to which a kink or jump in the force holds any method; 3 for |v| v */
    double overtone;   /* 0, or how many times faster than the rates above the errors of a typed model behave */
    double erratic;    /* 0, or a margin for errors that come in brief bursts, which may cancel in the companion
                          run */
    bool has_features; /* the force has pulses or switches, which steps must stop at */
    bool has_own_dampings; /* each coordinate has its own, which rkn12 cannot take */
    bool is_singular;      /* the equations give no finite acceleration at the start */
    bool has_harmonics;    /* the force couples the sines of several angles, and so changes faster than any one
                              turns */
} Scales;

typedef struct {
    double *values;                   /* every setting of the study */
    double *coefficient;              /* as the kernels want them */
    double *start, *end;              /* states: the positions, then the velocities */
    double *results;                  /* NaN where there is none */
    double duration, step, tolerance; /* one of the last two is zero */
    bool has_drag;                    /* the force depends on velocity, beyond the uniform damping */
    Status status;
    uint64_t limits_met; /* a limit_bit() for each option that has cut something short */
} Point;

/* `pending` is the worst: a point that any measure leaves unfinished is computed again, from its start. */
Status worse_status(Status a, Status b);
static inline void point_flag(Point *point, Status status)
{
    point->status = worse_status(point->status, status);
}
