/* All that the rest of the program knows of a model. */
#pragma once
#include "system/capability.h"
#include "system/equations.h"
#include "system/point.h"

typedef struct Model Model;
struct Vocabulary; /* see expr/vocabulary.h */

/* A model with its whole-number and word settings fixed: the same at every point of a study. */
typedef struct System {
    /* Known once a study is parsed: */
    const Model *model;
    Isa isa;
    int parameter_slot[MAX_SETTINGS], start_slot[MAX_SETTINGS]; /* in Point.values */
    int value_count;                                            /* the length of that */
    int bodies;
    int size;          /* the number of velocities; a state holds as many positions before them */
    unsigned left_out; /* a bit for each parameter that has its default */
    unsigned unequal;  /* a bit for each parameter whose value may differ from body to body */

    /* Filled in by Model.shape, when the study is bound: */
    int coefficients;
    int damping_stride;            /* from one coordinate's damping to the next one's; 0 if they share it */
    int first_order;               /* this many of the last velocities have no position, which stays zero */
    const bool *is_angle;          /* for each coordinate; NULL if none is */
    int law;                       /* the model's own choice among its force laws */
    int linear_items, share_items; /* of LinearFlow.work, and of what share_setup() writes */
    const double *mode_shape;      /* [mode][body], where it is the same at every point */
    const int
        *state_order; /* the place in a state of each item, as users count them; NULL if that is their own */
    /* Coefficients, or 0 if there are none: the first of the coordinates about which it is linearised, and its
     * drive's period. */
    int about, drive_period;
    double force_cost;           /* in coordinates of a built-in model, where that is more than its own size */
    bool linear_is_driven;       /* the linear model's matrix depends on time */
    int longest_observed_stride; /* 0 if its scales bound its harmonics, so that no limit is needed */
} System;

static inline int place_of_damping(const System *system, int i) { return DAMPING + i * system->damping_stride; }
static inline int state_items(const System *system) { return 2 * system->size - system->first_order; }
static inline int place_of_item(const System *system, int item)
{
    return system->state_order ? system->state_order[item] : item;
}
static inline int place_of_coordinate(const System *system, int i)
{
    return i < system->size - system->first_order ? i : system->size + i;
}

static inline Settings parameters_of(const System *system, const Point *point)
{
    return (Settings){point->values, system->parameter_slot};
}

static inline Settings start_of(const System *system, const Point *point)
{
    return (Settings){point->values, system->start_slot};
}

/* The exact motion of the linear model, for a block.  It moves by `interval` at a time. */
typedef struct {
    const System *system;
    int vectors;
    unsigned retimed;     /* vectors that hold a new interval */
    bool keeps_intervals; /* they are mostly those of the step before */
    Rows coefficient, interval, work, sample;
    void *own; /* from ModelKernels.linear_create */
} LinearFlow;

/* Items that ModelKernels.shares writes: two shares, each with two derivatives, and how things stand. */
enum { TARGET_SHARE = 0, SOURCE_SHARE = 3, SHARE_SILENT = 6, SHARE_SPOILT, SHARE_ITEMS };

typedef struct {
    const Equations *(*equations)(const System *system, bool has_drag);
    /* The rest is for models with a linear counterpart.  The first two leave a sample in the flow. */
    void (*linear_start)(LinearFlow *flow, Rows q, Rows v);
    void (*linear_advance)(LinearFlow *flow);
    /* Optional: for what the work rows cannot hold. */
    void *(*linear_create)(const System *system, Arena *arena);
    /* Optional: a distance from the origin that no linear body ever exceeds. */
    void (*linear_bound)(const LinearFlow *flow, Rows bound);
    /* SHARE_SILENT is 1 where the motion is lost in rounding, SHARE_SPOILT where shares mean nothing. */
    void (*shares)(const System *system, bool linear, int vectors, Rows setup, Rows time, Rows sample,
                   Rows shares);
} ModelKernels;

struct Model {
    const char *name, *summary;
    Capabilities capabilities;
    const Setting *parameters, *start;
    const char *duration;  /* the default, or NULL */
    const Variable *state; /* per body or else single, in the order that show_state() writes */
    const char *position_units, *time_units, *rate_units, *energy_units;
    int bodies;                     /* 0 if the first parameter gives it */
    const char *const *coordinates; /* a body's, as named in `state`; they are measured from hanging */
    const char *const *angles, *const *parts; /* optional: names, for options */
    const char *const *laws;                  /* the names of System.law, if there is a choice */
    bool even_tangent;                        /* lyapunov starts from (1, 1, ...), not from (1, 2, ...) */
    bool is_driven;                           /* its equations hold the time */

    bool checks_own_range; /* its scales say if it is singular, and a coefficient that is not finite need not
                              matter */

    /* Fills in the system from `coefficients` on, and may put a more general model in this one's place. */
    void (*shape)(System *system, Settings constants, Arena *arena);
    /* Fills in the point's coefficient, start and has_drag. */
    Fault (*prepare)(const System *system, Point *point);
    unsigned drag_parameters;
    /* Optional: why a parameter plays no part in this system, or NULL. */
    const char *(*why_idle)(const System *system, int parameter);
    /* Optional: a branch has moved this parameter, so the defaults that depend on it are set again. */
    void (*follow)(const System *system, Point *point, int parameter);
    Scales (*scales)(const System *system, const Point *point);
    void (*show_state)(const System *system, const Point *point, const double *state, double *shown);
    /* Optional, if the origin of the coordinates moves with the parameters: adds it `sign` times. */
    void (*change_origin)(const Point *point, double *state, int sign);
    /* Returns the total; `of_body` may be NULL. */
    double (*energy)(const System *system, const Point *point, const double *state, double time,
                     double *of_body);
    /* Defines the state's variables and `energy` for the expressions of measures, from its parameters (in the
     * form _m1, _m2, ..., where they are per body) and from _q0, _q1, ... for its positions. */
    void (*define_names)(const System *system, Settings constants, struct Vocabulary *vocabulary);
    /* Optional, if they differ: a coordinate's inertia, in any unit. */
    double (*inertia)(const Point *point, int coordinate);
    /* Optional: whether the linear model exists at this point. */
    bool (*has_finite_linear_model)(const System *system, const Point *point);
    /* Optional: whether the force jumps with the state, which its tangent leaves out. */
    bool (*force_jumps)(const System *system, const Point *point);
    /* Optional: the linear model's matrix at time 0, with the items of the state in any order; and that model
     * itself, for the deviation from `about`. */
    void (*linear_matrix)(const System *system, const Point *point, double *matrix);
    const Model *linearised;
    /* Optional: whether the origin is at rest at this point, and the force about it not linear. */
    bool (*swings_nonlinearly)(const System *system, const Point *point);
    /* Optional.  There are `size` modes, of which the first is the slowest; shape is [mode][body]. */
    Status (*normal_modes)(const System *system, const Point *point, double *frequency, double *shape);
    /* Optional.  False if energy shares are undefined at this point.  Bodies count from 0. */
    bool (*share_setup)(const System *system, const Point *point, bool linear, int source, int target,
                        double *setup);
    const ModelKernels *kernels[ISA_COUNT];
};

static inline const ModelKernels *kernels_of(const System *system)
{
    return system->model->kernels[system->isa];
}

static inline bool model_has(const Model *model, Capabilities needed)
{
    return !(needed & ~model->capabilities);
}

/* For a block whose coefficients and intervals are in these rows.  Check arena->failed before using it. */
LinearFlow linear_flow_create(const System *system, Rows coefficient, Rows interval, Arena *arena);

/* For a shape() whose positions are all angles. */
void mark_all_as_angles(System *system, Arena *arena);
/* Resolves POSITION_UNITS and its like. */
const char *units_in(const Model *model, const char *units);
/* A show_state() for models whose state is what users see. */
void show_state_as_is(const System *system, const Point *point, const double *state, double *shown);

static inline int state_variable_count(const Model *model)
{
    int count = 0;
    while (model->state[count].name) count++;
    return count;
}

static inline int coordinates_of_a_body(const Model *model)
{
    int count = 0;
    while (model->coordinates[count]) count++;
    return count;
}
