/* A checked study: a model, a grid, and what to measure at each point. */
#pragma once
#include "base/buffer.h"
#include "expr/expression.h"
#include "measures/measure.h"
#include "study/grid.h"
#include "study/layout.h"

enum { MAX_MEASURES = 16, MAX_STUDY_BYTES = 1 << 20, MAX_NAMES = MAX_AXES + MAX_COLUMNS };

_Static_assert((int)MAX_MEASURES <= (int)MAX_WATCHES, "every measure of a study may watch its trajectory");

typedef struct {
    const Measure *measure; /* a copy, with the names that depend on the study */
    Slots slots;
    struct Signals *signals; /* those of the slots, or NULL */
} ChosenMeasure;

/* A value that the axes move. */
typedef struct Formula {
    Expression expression;
    const Setting *setting;
    int slot, count;
    int measure; /* whose option it is, or -1 */
    struct Formula *next;
} Formula;

/* Something in a study that can be run, but may not be what its author meant. */
typedef struct Warning {
    const char *text;
    struct Warning *next;
} Warning;

enum { SOLVER_STEP, SOLVER_TOLERANCE };

/* `reduce` sums up the last axis.  Its points are summed in leaves, and those in pairs, pairs of pairs and so
 * on.  The work is cut into parts of 2^n leaves, so that n changes no bit of the result. */
typedef struct {
    int64_t leaf_points, part_points, parts; /* the last is the number along the axis */
} Reduction;

typedef enum { IS_BELOW, IS_AT_MOST, IS_ABOVE, IS_AT_LEAST, IS_EQUAL, IS_UNEQUAL } Comparison;
enum { THRESHOLD_LEVEL, THRESHOLD_WITHIN };
enum { THRESHOLD_OK, THRESHOLD_NEVER, THRESHOLD_AT_START };

/* `threshold` seeks where, along the last axis, a condition first holds. */
typedef struct {
    int tested; /* in Point.results */
    Comparison comparison;
    int option[2];  /* in Point.values */
    double unit[2]; /* of each option: a degree where it is an angle in radians that is meant in degrees */
    int value_slot, outcome_slot;
} Threshold;

typedef struct Study {
    Arena arena;
    const struct Node *document;
    struct Reader *reader;       /* knows where each setting was written, for the messages of study_bind() */
    int map_format;              /* of its files, which decides how it was read */
    struct Study *other_reading; /* kept by study_in_format() */
    const char *title;
    const char *text;     /* complete, with defaults filled in */
    const char *identity; /* equal for studies that differ only in labels and spelling; never stored */
    const char
        *kinship; /* the same, for those whose points have equal results wherever they have equal values */
    Warning *warnings;
    struct Typed *typed;           /* NULL for a built-in model */
    struct Vocabulary *vocabulary; /* NULL unless it has a typed model or signals */
    System system;                 /* its `isa` is for the caller to set */
    const Method *method;          /* NULL for `fastest` */
    bool local_control, verify, carry;
    const Reduction *reduction; /* or NULL */
    Threshold *threshold;       /* or NULL */
    Grid grid;
    Axis *named[MAX_NAMES]; /* what expressions can use: the plain axes, and the columns of the others */
    int name_count;
    ChosenMeasure measures[MAX_MEASURES];
    int measure_count;
    Layout measured; /* the results of one point of `grid` */
    /* What tiles, work files and shards hold.  That is the same, but for `threshold` without the last axis, and
     * for `reduce` the sums of each part. */
    Layout layout;
    const struct Study *reduced; /* with `reduce`: a copy that has the layout of the whole map */
    int step_error_slot;

    /* Point.values: first the named axes and columns, as expressions see them, and then the settings. */
    int value_count, duration_slot, solver_slot[2];
    double *constants;
    Formula *formulas;    /* each after those that it needs */
    double point_seconds; /* a rough cost, the same on every machine; a mere guess until the study is bound */
} Study;

typedef struct {
    const char *const *assignments; /* --set KEY=VALUE */
    int assignment_count;
    bool needs_measure;
    bool is_traced; /* from its start, so it needs a duration, and the linear model */
    int map_format; /* of the file that it comes from; 0 for a fresh study */
} StudyOptions;

/* A study is first parsed, which uses only the descriptors of its model and measures.  That is enough to lay
 * out, read and merge its files.  Both give NULL on failure. */
Study *study_read(const char *path, StudyOptions options, Error *error);
Study *study_parse(const char *origin, const char *bytes, size_t size, StudyOptions options, Error *error);
/* To compute anything it must then be bound: the model shapes its system, and sample points are checked. Passes
 * on NULL, and on failure frees the study and gives NULL. */
Study *study_bind(Study *study, Error *error);
static inline bool study_is_bound(const Study *study) { return study->system.coefficients > 0; }
/* And last, a typed model needs its kernels for `system.isa`.  They are compiled, recalled from the cache, or
 * taken from the rank that has them.  For a built-in model these do nothing, and its object is empty. */
bool study_load_kernels(Study *study, const Listener *warnings, Error *error);
Buffer study_kernel_object(const Study *study);
bool study_adopt_kernels(Study *study, const void *object, size_t size, Error *error);
void study_free(Study *study);

/* The same text as files of that format read it, or NULL if they cannot.  It is bound if `study` is, and
 * freed with it. */
Study *study_in_format(Study *study, int map_format);
/* For the study of a stored file: warns if a fresh run of the same text would differ. */
void study_tell_difference(const Study *stored, const Study *fresh, const char *path, const Listener *listener);

/* For a message, such as ", which has 'k: 1' where this has 'k: 2'"; empty if none is found. */
Phrase study_first_difference(const Study *stored, const Study *given, bool ignores_axes);

void study_tell_warnings(const Study *study, const Listener *listener);
bool looks_like_netcdf(const char *bytes, size_t size);

/* Warns of each option that is among the Point.limits_met, and says what it has cut short. */
void study_tell_limits(const Study *study, uint64_t limits_met, const Listener *listener);
/* The options that can make a point `truncated`. */
Phrase study_list_limits(const Study *study);

/* The columns whose values a map or the master must supply; returns how many. */
int study_stored_columns(const Study *study, Axis **columns);
static inline const Axis *last_axis(const Study *study) { return &study->grid.axes[study->grid.rank - 1]; }
static inline bool study_walks(const Study *study)
{
    return study->carry || study->reduction || study->threshold;
}
/* As a finished map has it, which may be one of several shards. */
static inline const Study *study_as_finished(const Study *study, int shards)
{
    return study->reduced && shards == 1 ? study->reduced : study;
}
static inline bool is_of_threshold(const Study *study, const Output *output)
{
    const Threshold *threshold = study->threshold;
    return threshold && (output->slot == threshold->value_slot || output->slot == threshold->outcome_slot);
}
/* For messages. */
static inline const char *thing_counted(const Study *study) { return study->reduced ? "part" : "point"; }

bool study_has(const Study *study, Kind kind);
/* Whether a measure gains nothing from having many points at once. */
bool study_goes_point_by_point(const Study *study);
bool study_gives_step(const Study *study);
bool measure_reads_method(const Study *study, const Measure *measure);
/* Whether all that it integrates is under local control, whatever its solver says. */
bool study_settles_only(const Study *study);
static inline const Method *default_method(const Study *study) { return study->local_control ? NULL : &rk4; }
static inline const char *method_name(const Study *study)
{
    return study->method ? study->method->name : "fastest";
}

/* For what the summary and the map say of a run. */
static inline const char *method_in_use(const Study *study)
{
    return study_settles_only(study) && study->method != &dop853 ? "fastest" : method_name(study);
}
static inline bool uses_local_control(const Study *study)
{
    return study->local_control || study_settles_only(study);
}

static inline Solver solver_for(const Study *study, const atomic_bool *cancel)
{
    return (Solver){.system = &study->system,
                    .method = study->method,
                    .local_control = study->local_control,
                    .cancel = cancel};
}

/* Points with room for all their numbers; NULL if memory ran out. */
Point *study_take_points(const Study *study, Arena *arena, int count);
/* Readies a point at these coordinates, given in the axes' own units or as the number of a case.  Returns the
 * measures that can be computed there, as bits; if any cannot, the point is flagged invalid. */
unsigned study_place(const Study *study, const double *coordinates, Point *point);
/* For a placed point: a formula, other than an option, that is out of range there; or NULL. */
const Formula *study_out_of_range(const Study *study, const Point *point);
/* And why else it cannot be run at all (`which` is -1), or for one measure. */
Fault study_fault(const Study *study, Point *point, int which);

extern const Setting solver_settings[], duration_setting[];
extern const char *const bound_words[];
