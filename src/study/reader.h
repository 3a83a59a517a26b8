/* What the parts of the study reader share. */
#pragma once
#include "study/document.h"
#include "study/study.h"
#include "typed/typed.h"

/* One value of a setting, or one for all bodies. */
typedef struct {
    const char *text; /* as written; NULL if there is none */
    Expression expression;
} Item;

/* One setting of one list, as it was read. */
typedef struct {
    const Setting *setting;
    const Node *node;  /* where it was given, or NULL */
    const Node *place; /* the nearest thing to blame */
    int slot, count;
    int axis;    /* the one of Study.named that sets it, or -1 */
    int measure; /* whose option it is, or -1 */
    const char *preset[2];
    Item *items;
    int item_count; /* 1 if one item serves for all */
    unsigned axes;
    bool in_expression; /* another setting's value uses it */
    enum { UNREAD, BEING_READ, READ } progress;
} Entry;

typedef struct {
    const char *name;
    Entry *entries;
    int count;
} Section;

/* What only the settings show about the axes.  If a reading learns any of it, the study is read again. */
typedef struct {
    unsigned labels;                /* axes in "Degrees" and the like, which expressions convert themselves */
    const char *names[MAX_NAMES];   /* of the parameter that an unused axis names in another letter case */
    bool is_unused[MAX_NAMES];      /* by expressions, so that it may set a parameter that Setting.is_recent */
    struct Sheet *sheets[MAX_AXES]; /* CSV files, which are read only once */
} Hindsight;

typedef struct Reader {
    Study *study;
    StudyOptions asked;
    const Node *model; /* the map of a typed model, from the study or from its own file */
    Error *error;
    const Node *root;
    const Node *axis_nodes[MAX_AXES], *option_nodes[MAX_MEASURES];
    const Node *name_nodes[MAX_NAMES]; /* of Study.named */
    Section parameters, start, duration, solver, threshold, options[MAX_MEASURES];
    const char *names[MAX_NAMES + MAX_SETTINGS + 2]; /* that expressions may use: axes, parameters, duration */
    bool is_used[MAX_NAMES];
    const Node *threshold_options; /* the level of its condition, and `within` */
    const char *tested, *word;     /* in that condition; the word may be NULL */
    unsigned loosely_in_degrees;   /* axes whose units are "Degrees" or the like */
    unsigned given_as_angles;      /* axes without such units, whose values have `deg` */
    Hindsight hindsight;
    bool read_again;
    Formula **last_formula;
    bool error_is_set; /* by a setting that an expression needed */
} Reader;

bool read_typed_model(Reader *reader, const Node *node);
bool read_equations(Reader *reader);
bool read_solver(Reader *reader);
bool read_measures(Reader *reader);
bool read_axes(Reader *reader);
/* `carry`, `reduce` or `threshold`. */
bool read_walk(Reader *reader);
/* Also fixes the size of the system, and each measure's option slots. */
bool read_settings(Reader *reader);
bool read_signals(Reader *reader);
bool lay_out_map(Reader *reader);
bool read_condition(Reader *reader);
bool read_output(Reader *reader);
bool lay_out_files(Reader *reader);
bool write_text_and_identity(Reader *reader);
/* Gives Study.reduced all else that has been read. */
void complete_reduced_study(Study *study);

/* ---- For both kinds of axis ---- */

bool is_list_of_cases(const Node *node);
bool read_cases(Reader *reader, Axis *axis, const Node *node);
bool check_axis_name(const Reader *reader, const Node *node, const char *name);
/* Makes a plain axis, or a column, one of Study.named. */
bool add_name(Reader *reader, Axis *axis, const Node *node, const char *name);
bool read_label(const Reader *reader, const Node *node, const char **label);
void interpret_units(Reader *reader, Axis *axis);
bool read_number_of(Reader *reader, const Axis *axis, const Node *node, double *value);
/* In any order. */
bool read_listed_values(Reader *reader, Axis *axis, const Node *list);
bool read_count_of(Reader *reader, Axis *axis, const Node *node);
/* A path that a study gives counts from the study's folder.  NULL if memory ran out. */
const char *path_beside_study(Reader *reader, const Node *file);

/* Refuses a layout in which two things would share a name. */
bool check_names(const Reader *reader, const Layout *layout);

/* What follows a key, and a key with its colon.  Keys have been checked to be names. */
void write_node(Text *yaml, const Node *node, int indent);
void write_key(Text *yaml, const char *key);
void write_typed_model(const Reader *reader, Text *yaml, Text *identity);

/* An expression of the motion, in the study's vocabulary; NO_TERM with the error set. */
Term read_term(Reader *reader, const Node *node, const char *text, bool allows_wrap);
/* Sets the error from the vocabulary's last failure, and is false. */
bool refuse_expression(Reader *reader, const Node *fallback);
/* Refuses a term that holds a higher derivative than `beyond` more than the state does. */
bool check_primes(Reader *reader, const Node *node, Term term, int beyond);
/* Refuses what cannot be the name of a variable. */
bool check_name(Reader *reader, const Node *node, const char *name);
/* The entries of one of the model's maps, by name, so that their order does not matter; -1 with the error set.
 */
int sorted_entries(Reader *reader, const char *key, int most, const Node **entries);
bool give_vocabulary(Reader *reader);

/* These need the model itself, and so belong to binding. */
bool bind_equations(Reader *reader);
bool preflight(Reader *reader);

/* These only warn: of what is ambiguous in the text, and of what no measure reads. */
void doubt_document(Reader *reader);
void doubt_expression(Reader *reader, const Node *node, const char *what, const Expression *expression,
                      bool in_list);
void doubt_use_of_axes(Reader *reader, const Node *node, const Setting *setting, const Expression *expression);
/* Whether any of these values has `deg`; NULL and values that are not text are passed over. */
bool doubt_mixed_angles(Reader *reader, const char *what, const Node *const *values, int count);
void warn_of_unread(Reader *reader);

/* Adds to the study's warnings; `node` may be NULL. */
void warn_at(Reader *reader, const Node *node, const char *format, ...) PRINTF_LIKE(3);

/* Gives an entry's slots their constants and formulas. */
bool read_entry(Reader *reader, Entry *entry);
bool check_whole(const Reader *reader, const Setting *setting, const Node *node, double value);
/* A number that no axis may move; `in_degrees` may be NULL. */
bool read_constant(Reader *reader, const Node *node, const char *what, double *value, bool *in_degrees);
/* One of the NULL-ended words; its index, or -1 with the error set. */
int read_word(const Node *node, const char *what, const char *const *words, Error *error);
/* Whether two spellings, such as N/m and "N m-1", mean the same units. */
bool same_units(const char *a, const char *b);
/* "degree" or "degree s-1" for any spelling of those, such as Degrees or °/s; else NULL. */
const char *degree_units(const char *units);

/* ---- repeated_variables.c ---- */

/* Puts `text` in place of the pattern's star. */
const char *filled_in(Arena *arena, const char *pattern, const char *text);
bool spell_out_variables(Reader *reader);
