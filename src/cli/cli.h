/* What the commands share. */
#pragma once
#include "cluster/launcher.h"
#include "cluster/run.h"

enum { MAX_OPTIONS = 16 };

typedef struct {
    const char *name, *value; /* the value's placeholder; NULL for a switch */
    const char *help;
    char letter;
    bool repeats;
    bool may_be_bare; /* its value is a whole number, and may be left out */
} Option;

typedef struct {
    const char **values;
    int count;
} Words;

typedef struct {
    Words operands, options[MAX_OPTIONS];
    const char *command_line;
    bool wants_help, wants_version;
    Arena arena;
} Arguments;

typedef struct {
    const char *name, *operands, *summary;
    const Option *options; /* ends with one that has no name */
    int least_operands, most_operands;
    /* Under a launcher each rank runs a command for itself, unless it has `with_ranks` instead. */
    bool (*alone)(const Arguments *arguments, Error *error);
    /* That is called even if the arguments were bad (`parsed` is false), so that no rank is left waiting. */
    bool (*with_ranks)(const Arguments *arguments, bool parsed, Error *error);
} Command;

extern const Command run_command, plan_command, status_command, merge_command, trace_command, describe_command;

#define SET_OPTION                                                                             \
    {                                                                                          \
        "set", "KEY=VALUE", "change the study: a dotted key and a YAML value", .repeats = true \
    }

bool parse_arguments(const Command *command, int count, char **words, Arguments *arguments, Error *error);
/* The last one given, or NULL. */
const char *option_value(const Arguments *arguments, int option);
/* These leave `value` as it is if the option is absent. */
bool option_whole(const Command *command, const Arguments *arguments, int option, double least, double most,
                  int64_t *value, Error *error);
bool option_seconds(const Command *command, const Arguments *arguments, int option, double *value,
                    Error *error);

static inline StudyOptions study_options(const Words *assignments, bool needs_measure)
{
    return (StudyOptions){.assignments = assignments->values,
                          .assignment_count = assignments->count,
                          .needs_measure = needs_measure};
}

bool is_netcdf(const char *path);
/* Bound, or NULL.  With `made_with` a map is read just as it was made, and that gets its instruction set. */
Study *load_study(const char *path, StudyOptions wanted, Isa *made_with, Error *error);

/* Warnings go to standard error. */
extern const Listener to_terminal;
void print_error(const Error *error);
/* The context is a ProgressLine, at first all zero. */
typedef struct {
    bool announced[STAGE_FINISHED];
    double next_time;
} ProgressLine;
void show_progress(void *context, const Progress *progress);
void end_progress(void);
/* The number of points that are not ok, and of each status among them. */
Phrase describe_failures(const int64_t *counts);
