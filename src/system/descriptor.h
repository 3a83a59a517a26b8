/* How models and measures describe what they take and what they give. */
#pragma once
#include <math.h>
#include <stdbool.h>

enum { MAX_SETTINGS = 256, MAX_OPTIONS_OF_A_MEASURE = 16, MAX_BODIES = 256 };

/* All but real numbers are the same at every point. */
typedef enum {
    REAL,
    WHOLE,
    WORD,     /* its value is the index of the word */
    WORD_SET, /* a list of words; its value has a bit for each */
    SIGNAL,   /* an expression of the motion; its value is 1 if it is given */
    SIGNALS,  /* a map from names to such expressions; its value is their number */
    BOX, /* a map from items of the state to ranges; it has two values for each item, NaN if that is left out */
} SettingKind;
typedef enum {
    OWN_WORDS,
    COORDINATE_NAMES,
    ANGLE_NAMES,
    PART_NAMES,
    POSITION_NAMES,
    PARAMETER_NAMES,
    LAW_NAMES
} WordSource;
typedef enum { SINGLE, PER_BODY, RANGE, PER_SPRING } SettingShape;
typedef enum { ANY_VALUE, NOT_NEGATIVE, POSITIVE, FRACTION /* between 0 and 1 */ } Bound;

/* Lists of settings and of variables end with one that has no name. */
typedef struct {
    const char *name, *units, *meaning;
    const char *preset[2]; /* the default, as a study would write it; a range has two; NULL leaves it NaN */
    SettingKind kind;
    SettingShape shape;
    Bound bound;
    bool required;
    /* The first release lacked it.  So it is written out only if it is given, since a work file's seal depends
     * on the text; and an axis of its name that an expression uses stays free. */
    bool is_recent;
    bool idle_in_modes;       /* of a parameter: the undamped normal modes do not depend on it */
    bool names_body;          /* a whole number from 1 to the number of bodies */
    int least, most;          /* of other whole numbers */
    const char *const *words; /* ends with NULL */
    WordSource words_from;    /* if they are the model's, and not those above */
    const char *rival;        /* another way to give the same thing */
    const char *when_met;     /* of an option that is a limit: what is then left out */
} Setting;

static inline bool is_repeated(const Setting *setting)
{
    return setting->shape == PER_BODY || setting->shape == PER_SPRING;
}

/* One pendulum has no spring, but its study may still give a value for all springs. */
static inline int values_of(const Setting *setting, int bodies)
{
    if (setting->shape == PER_SPRING) return bodies > 1 ? bodies - 1 : 1;
    return setting->shape == PER_BODY ? bodies : setting->shape == RANGE ? 2 : 1;
}

/* A view of one list's values at one point. */
typedef struct {
    const double *values;
    const int *slot;
} Settings;

static inline const double *setting_list(Settings settings, int which)
{
    return settings.values + settings.slot[which];
}
static inline double setting(Settings settings, int which) { return *setting_list(settings, which); }

static inline bool within_bound(Bound bound, double value)
{
    return isfinite(value) &&
           (bound == ANY_VALUE ||
            (bound == NOT_NEGATIVE ? value >= 0 : value > 0 && (bound == POSITIVE || value < 1)));
}

/* Why values that are each in range cannot go together.  The masks say which parameters and options play a
 * part: if no axis moves them, the study is refused, and else only the point. */
typedef struct {
    const char *why; /* NULL if all is well */
    unsigned parameters, options, start;
} Fault;

#define BIT(index) (1U << (index))
#define ALL_SETTINGS (~0U) /* even in a list of more than 32 */

typedef enum { STORED_DOUBLE, STORED_INT, STORED_BYTE, STORED_FLOAT } Storage;

/* Units that depend on the model. */
#define POSITION_UNITS "@position"
#define TIME_UNITS "@time"
#define RATE_UNITS "@rate"
#define ENERGY_UNITS "@energy"

/* Which variables a listed one stands for.  In the last three, a * takes each name in turn, and NULL units are
 * those of the named thing. */
typedef enum { ONCE, IF_DRIVEN, IF_BODIES, EACH_ANGLE, EACH_COORDINATE, EACH_STATE_ITEM } Repeat;

typedef struct {
    const char *name, *units, *long_name;
    const char *dimension[2]; /* beyond the axes */
    Storage storage;
    const char *const *words; /* of a word-valued byte; their numbers are in stored maps, so only append */
    Repeat repeat;
} Variable;
