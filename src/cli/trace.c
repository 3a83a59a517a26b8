/* `pendsweep trace`. */
#include "cli/cli.h"
#include "store/table.h"
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum { AT, EVERY, COMPARE, EVENT, ATTRACTOR, OUTPUT, SET };
static const Option options[] = {
    [AT] = {"at", "AXIS=VALUE", "the point, in each axis's own units; with carry also direction=backwards",
            .repeats = true},
    [EVERY] = {"every", "TIME", "time between rows (default: 0.1)"},
    [COMPARE] = {"compare", "SPRING", "another spring law in place of the linear model"},
    [EVENT] = {"event", "N", "one period of the orbit of a branch's event N (from 0)"},
    [ATTRACTOR] = {"attractor", "[N]", "the settled motion; N is an entry of coexistence (from 0)",
                   .may_be_bare = true},
    [OUTPUT] = {"output", "FILE", "NetCDF if it ends in .nc, else CSV (default: standard output)",
                .letter = 'o'},
    [SET] = SET_OPTION,
    {0},
};

/* A map is traced with the kernel that made it, if this processor has it. */
static Study *load(const char *path, StudyOptions wanted, Error *error)
{
    Isa isa = 0;
    Isa saved = -1;
    Study *study = isa_choose(&isa, error) ? load_study(path, wanted, &saved, error) : NULL;
    if (study) study->system.isa = saved >= 0 && saved < isa && !isa_is_forced() ? saved : isa;
    if (!study || study_load_kernels(study, &to_terminal, error)) return study;
    study_free(study);
    return NULL;
}

static bool read_value(const char *option, const char *text, bool is_in_degrees, double *value, Error *error)
{
    Arena arena = {0};
    Expression expression = {0};
    Phrase why = phrase("it is not finite");
    *value = expression_compile(&arena, text, NULL, &expression, &why) ? expression_constant(&expression) : NAN;
    if (is_in_degrees && expression.in_degrees) *value /= DEGREE;
    if (expression.doubt) tell(&to_terminal, "%s is '%.60s', and %s", option, text, expression.doubt);
    arena_free(&arena);
    return isfinite(*value) || REFUSE(error, "%s: '%.60s' is not a number: %s", option, text, why.text);
}

static bool read_coordinate(const Study *study, const char *const *names, const char *text,
                            TraceRequest *request, Error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals) return REFUSE(error, "--at: '%.60s' is not AXIS=VALUE; write for example --at k=2", text);
    const Phrase name = phrase("%.*s", (int)(equals - text), text);
    const int index = index_of_word(name.text, names);
    for (int i = 0; index < 0 && i < study->name_count; i++) {
        const char *list = study->grid.axes[study->named[i]->dimension].name;
        if (same_text(study->named[i]->name, name.text))
            return REFUSE(error,
                          "--at: %s belongs to the cases of '%s'; choose one by its number, as in --at %s=0",
                          name.text, list, list);
    }
    if (index < 0)
        return REFUSE(error, "--at: unknown axis '%.60s'; %s", name.text, suggest(name.text, names).text);
    if (index == study->grid.rank) {
        static const char *const directions[] = {"0",       "1",        "forwards", "backwards",
                                                 "forward", "backward", NULL};
        request->direction = index_of_word(equals + 1, directions) % 2;
        return request->direction >= 0 ||
               REFUSE(error, "--at: direction must be 0 (forwards) or 1 (backwards)");
    }
    const Axis *axis = &study->grid.axes[index];
    double *value = &request->coordinates[index];
    if (!read_value("--at", equals + 1, axis->in_degrees, value, error)) return false;
    const double nearest = axis_value(axis, axis_nearest(axis, *value));
    if (fabs(nearest - *value) <= 1e-12 * MAX(fabs(nearest), fabs(axis_value(axis, 0)))) *value = nearest;
    return !axis->column_count || *value == nearest ||
           REFUSE(error, "--at: '%s' has no case %g; they are numbered from 0 to %g", axis->name, *value,
                  axis->to);
}

static bool read_attractor(const Arguments *arguments, TraceRequest *request, Error *error)
{
    const char *given = option_value(arguments, ATTRACTOR);
    int64_t entry = -1;
    if (given && *given && !option_whole(&trace_command, arguments, ATTRACTOR, 0, 1e6, &entry, error))
        return false;
    request->of_attractor = given;
    request->entry = (int)entry;
    return !given || request->event < 0 ||
           REFUSE(error, "--attractor and --event choose different motions; give one");
}

static bool read_request(const Study *study, const Arguments *arguments, TraceRequest *request, Error *error)
{
    const Grid *grid = &study->grid;
    const char *names[MAX_AXES + 2] = {0};
    const char *every = option_value(arguments, EVERY);
    int64_t event = -1;
    *request = (TraceRequest){.every = 0.1, .compare = option_value(arguments, COMPARE)};
    if (!option_whole(&trace_command, arguments, EVENT, 0, 1e6, &event, error) ||
        (every && !read_value("--every", every, false, &request->every, error)))
        return false;
    if (request->every <= 0) return REFUSE(error, "--every is %g; it must be above 0", request->every);
    request->event = (int)event;
    if (!read_attractor(arguments, request, error)) return false;
    for (int i = 0; i < arguments->options[SET].count; i++)
        request->keeps_start |= strncasecmp(arguments->options[SET].values[i], "start", strlen("start")) == 0;
    for (int i = 0; i < grid->rank; i++) {
        names[i] = grid->axes[i].name;
        request->coordinates[i] = grid->axes[i].count == 1 ? axis_value(&grid->axes[i], 0) : NAN;
    }
    if (study->carry) names[grid->rank] = "direction";
    for (int i = 0; i < arguments->options[AT].count; i++)
        if (!read_coordinate(study, names, arguments->options[AT].values[i], request, error)) return false;
    for (const Axis *axis = grid->axes; axis < grid->axes + grid->rank - (study->threshold != NULL); axis++)
        if (isnan(request->coordinates[axis - grid->axes]))
            return REFUSE(error, "axis '%s' has no value; add --at %s=VALUE (it runs from %g to %g)",
                          axis->name, axis->name, axis_value(axis, 0), axis_value(axis, axis->count - 1));
    return true;
}

typedef struct {
    const char *path; /* NULL for standard output */
    FILE *file;
    int columns;
} Csv;

static bool written(const Csv *csv, bool well, Error *error)
{
    return well ||
           FAIL(error, "cannot write %s: %s", csv->path ? csv->path : "to standard output", strerror(errno));
}

static bool csv_begin(void *context, const Column *columns, int count, Error *error)
{
    Csv *csv = context;
    csv->file = csv->path ? fopen(csv->path, "w") : stdout;
    csv->columns = count;
    for (int i = 0; csv->file && i < count; i++)
        fprintf(csv->file, "%s%c", columns[i].name, i + 1 < count ? ',' : '\n');
    return written(csv, csv->file, error);
}

static bool csv_row(void *context, const double *values, Error *error)
{
    const Csv *csv = context;
    for (int i = 0; i < csv->columns; i++)
        fprintf(csv->file, "%s%c", exact_number(values[i]).text, i + 1 < csv->columns ? ',' : '\n');
    return written(csv, !ferror(csv->file), error);
}

static bool is_study(const char *path)
{
    static const char *const endings[] = {".yaml", ".yml", ".json", NULL};
    const char *dot = strrchr(path, '.');
    Study *study = study_read(path, (StudyOptions){0}, &(Error){0});
    const bool reads_as_one = study;
    study_free(study);
    return reads_as_one || (dot && index_of_word(dot, endings) >= 0);
}

/* Any NetCDF file but a trace counts, since a damaged map may still be worth a night. */
static bool holds_work(const char *path)
{
    struct stat about;
    if (stat(path, &about) || !S_ISREG(about.st_mode) || about.st_size == 0) return false;
    const char *dot = strrchr(path, '.');
    if (dot && same_text(dot, ".part")) return true;
    return is_netcdf(path) ? !is_table_file(path) : is_study(path);
}

static bool write_table(const Study *study, const TraceRequest *request, const Arguments *arguments,
                        Error *error)
{
    const char *path = option_value(arguments, OUTPUT);
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (path && (is_same_file(path, arguments->operands.values[0]) || holds_work(path)))
        return REFUSE(error, "%s is a study or a map, which a trace must not replace; choose another output",
                      path);
    if (dot && same_word(dot, ".nc")) {
        const Path target = follow_links(path);
        TableFile table = {.study = study, .path = target.text, .command = arguments->command_line};
        const TableSink sink = table_sink(&table);
        return check_output_path(path, error) &&
               table_close(&table, trace(study, request, &sink, &to_terminal, error), error);
    }
    Csv csv = {.path = path && !same_text(path, "-") ? path : NULL};
    const bool traced = trace(study, request, &(TableSink){.begin = csv_begin, .row = csv_row, .context = &csv},
                              &to_terminal, error);
    const bool closed = !csv.path || !csv.file || fclose(csv.file) == 0;
    return traced && written(&csv, closed, error);
}

static bool run_trace(const Arguments *arguments, Error *error)
{
    TraceRequest request;
    StudyOptions wanted = study_options(&arguments->options[SET], false);
    wanted.is_traced = !option_value(arguments, EVENT) && !option_value(arguments, ATTRACTOR);
    Study *study = load(arguments->operands.values[0], wanted, error);
    if (study) study_tell_warnings(study, &to_terminal);
    const bool traced = study && read_request(study, arguments, &request, error) &&
                        write_table(study, &request, arguments, error);
    study_free(study);
    return traced;
}

const Command trace_command = {.name = "trace",
                               .operands = "STUDY_OR_MAP",
                               .summary =
                                   "Write one trajectory, with its energies and the linear model beside it.",
                               .options = options,
                               .least_operands = 1,
                               .most_operands = 1,
                               .alone = run_trace};
