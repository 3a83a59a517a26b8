/* A model that a user has typed.  docs/architecture.md follows one from its text to its kernels. */
#pragma once
#include "base/buffer.h"
#include "codegen/loader.h"
#include "expr/tape.h"
#include "expr/vocabulary.h"
#include "typed/module.h"

enum { MAX_COORDINATES = 32, MAX_PARAMETERS = 200, MAX_LETS = 1000, MAX_PARTS = 64, LONGEST_NAME = 40 };

/* The first coefficients.  The constants that the kernels' tapes have hoisted follow them. */
enum {
    DRIVE_PERIOD = DAMPING + 1,
    DRIVE_RATE,
    LINEAR_RATE, /* this and the next three come from survey_about() */
    FREQUENCY_AT_ABOUT,
    DECAY_AT_ABOUT,
    TORQUE_AT_ABOUT,
    ABOUT
};

/* The functions of a module, in the order of their names in source.c. */
typedef enum {
    FREE_FORCE, /* without the velocities, where they only damp uniformly */
    FREE_TANGENT,
    FULL_FORCE,
    FULL_TANGENT,
    SAMPLE,
    SHARPNESS,
    FORESIGHT,
    LINEAR_FORCE,
    LINEAR_TANGENT,
    LINEAR_SAMPLE,
    PART_JETS,
    FUNCTION_COUNT
} Function;

/* An element of dF/dx that is not zero.  `row` is a coordinate, and `column` a place in the state. */
typedef struct {
    int row, column;
} Element;

/* What Typed.survey gives at a state: these two, then the highest derivatives, and then the elements. */
enum { SURVEY_PIVOT, SURVEY_SHARPNESS, SURVEY_HIGHEST };

typedef struct Typed {
    Model model; /* first, so that a System leads back here */
    Model linearised;
    Vocabulary *vocabulary;
    Graph *graph;

    /* ---- From the study.  Coordinates count with those of second order first. ---- */
    int size, second_order;
    const char *coordinates[MAX_COORDINATES + 1];
    int as_listed[MAX_COORDINATES]; /* the coordinate at each place of the user's list */
    bool is_angle[MAX_COORDINATES];
    const char *units[MAX_COORDINATES];
    const char *angles[MAX_COORDINATES + 1];
    const char *parameter_names[MAX_PARAMETERS + 1];
    int parameter_count;
    const char *part_names[MAX_PARTS + 1];
    int part_count;
    Term parts[MAX_PARTS], about[MAX_COORDINATES];
    Term drive_period, kinetic, potential; /* or NO_TERM */

    /* ---- The equations of motion: mass x highest derivatives = load. ---- */
    Term mass[MAX_COORDINATES][MAX_COORDINATES], load[MAX_COORDINATES];
    bool is_symmetric;

    /* ---- From typed_bind(). ---- */
    uint64_t serial;      /* from 1; unlike its address, no later model of this process has it */
    unsigned needs;       /* KernelNeed */
    bool measures_linear; /* so its steps must suit the linear model too */
    struct Factors *factors;
    Term highest[MAX_COORDINATES];
    Hoisted hoisted;
    int first_linear_constant;
    Tape function[FUNCTION_COUNT]; /* with no steps if it is not needed */
    Tape constants, damping, survey, jumps, energy, wells;
    const Element *elements;
    int element_count;
    bool may_split, always_splits, is_autonomous_linear, linear_is_driven, has_bounded_jacobian,
        has_moving_mass, has_harmonics, may_have_kinks, may_have_windows;
    bool turns[MAX_COORDINATES]; /* the equations hold its sine or cosine */
    int order_limit;

    /* ---- Its kernels, for each instruction set that has been loaded. ---- */
    struct {
        const Module *module;
        Buffer object;
        LoadedObject loaded;
    } compiled[ISA_COUNT];
} Typed;

static inline const Typed *typed_of(const System *system) { return (const Typed *)system->model; }
static inline int order_of_coordinate(const Typed *typed, int i) { return i < typed->second_order ? 2 : 1; }

/* ---- dynamics.c ---- */

/* The highest derivative of each coordinate in these terms; -1 for one that is absent. */
void find_orders(Graph *graph, Terms terms, int size, int *orders);
/* From the difference of each equation's sides.  Returns one that is not linear in the highest derivatives, or
 * -1. */
int take_equations(Typed *typed, const Term *residuals);
/* Lagrange's equations, from typed->kinetic and typed->potential. */
void take_energies(Typed *typed, Term dissipation, const Term *forces);
bool has_normal_modes(Typed *typed);

/* ---- descriptor.c ---- */

/* Completes typed->model, which has its name, parameters and units.  False if memory ran out. */
bool describe_typed(Typed *typed, Arena *arena);
/* Whether the equations repeat after their drive_period at this point. */
bool keeps_its_period(const System *system, const Point *point);
/* A stand-in with all that a typed model can have, for lists of what fits it. */
extern const Model any_typed_model;

/* ---- tapes.c ---- */

/* Solves the equations and records every tape, for Model.shape.  If the model is too large, its graph has
 * failed. */
void typed_bind(Typed *typed, unsigned needs, bool measures_linear);
/* The term with the equations put in for the highest derivatives. */
Term in_terms_of_state(Typed *typed, Term term);

/* ---- module.c ---- */

/* Compiles the model's kernels, or recalls them from the cache, and loads them. */
bool typed_compile(Typed *typed, Isa isa, const Listener *warnings, Error *error);
/* Loads those that another rank has compiled. */
bool typed_adopt(Typed *typed, Isa isa, const void *object, size_t size, Error *error);
void typed_unload(Typed *typed);

/* ---- explain.c ---- */

/* The equations as they were understood, for a bound model. */
void explain_typed(Typed *typed, Text *text);
