/* Reads an axis that is a list of cases: a table, a CSV file or a seeded sample. */
#include "base/basics.h"
#include "study/reader.h"
#include "study/sheet.h"
#include <ctype.h>

enum { MOST_NUMBERS_IN_TEXT = 10000 }; /* of a file; more are stored as coordinates alone */

/* The last is how the text in a map stands for a long file: by the checksum of each column. */
typedef enum { FROM_TABLE, FROM_FILE, FROM_DRAW, FROM_MAP, CASE_SOURCES } CaseSource;
static const char *const sources[] = {"table", "file", "draw", "stored"};

bool is_list_of_cases(const Node *node)
{
    bool is = false;
    for (int i = 0; i < CASE_SOURCES; i++) is |= node_child(node, sources[i]) != NULL;
    return is;
}

static bool make_columns(Reader *reader, Axis *axis, const Node *place, int count)
{
    const Grid *grid = &reader->study->grid;
    int total = count;
    for (int i = 0; i < grid->rank; i++) total += grid->axes[i].column_count;
    if (total > MAX_COLUMNS)
        return REFUSE_AT(place, reader->error, "the cases have too many names; the limit is %d in a study",
                         MAX_COLUMNS);
    axis->columns = TAKE(&reader->study->arena, Axis, count);
    return axis->columns || OUT_OF_MEMORY(reader->error);
}

/* NULL with the error set.  The study's own `units` come before those in a file's heading. */
static Axis *add_column(Reader *reader, Axis *axis, const Node *place, const char *name, const char *units)
{
    Axis *column = &axis->columns[axis->column_count++];
    *column =
        (Axis){.dimension = axis->dimension, .units = units, .spacing = SPACING_LIST, .count = axis->count};
    const Node *given = node_exact_child(node_child(reader->axis_nodes[axis->dimension], "units"), name);
    if (!add_name(reader, column, place, name) || !read_label(reader, given, &column->units)) return NULL;
    if (column->units) interpret_units(reader, column);
    return column;
}

static bool read_table_column(Reader *reader, Axis *axis, Axis *column, const Node *list)
{
    if (!read_listed_values(reader, column, list)) return false;
    for (int64_t i = 0; i < column->count; i++) ((double *)column->values)[i] += 0.0; /* turns -0 into 0 */
    if (axis->column_count > 1 && column->count != axis->count)
        return REFUSE_AT(list, reader->error,
                         "%s has %d value%s%s, and %s has %d; give each name one for every case", column->name,
                         list->count, list->count == 1 ? "" : "s", decimal_comma_hint(list),
                         axis->columns->name, (int)axis->count);
    axis->count = column->count;
    column->checksum = checksum_of_column(column);
    return true;
}

static bool read_draw(Reader *reader, const Axis *axis, Axis *column, const Node *node)
{
    static const char *const laws[] = {"uniform", "normal", NULL};
    static const char *const forms[] = {"[low, high]", "[mean, standard deviation]"};
    if (node->kind != NODE_MAP || node->count != 1)
        return REFUSE_AT(node, reader->error, "%s must be drawn as {normal: %s} or {uniform: %s}", node->key,
                         forms[1], forms[0]);
    const Node *pair = node->first;
    if (!node_check_keys(node, phrase("the draw of %s", node->key).text, laws, reader->error)) return false;
    const int law = index_of_word(pair->key, laws);
    if (pair->kind != NODE_LIST || pair->count != 2)
        return REFUSE_AT(pair, reader->error, "%s takes two values, %s%s", laws[law], forms[law],
                         decimal_comma_hint(pair));
    const Node *const given[] = {pair->first, pair->first->next};
    doubt_mixed_angles(reader, column->name, given, 2);
    for (int i = 0; i < 2; i++)
        if (!read_number_of(reader, column, given[i], &column->law[i])) return false;
    column->spacing = SPACING_UNIFORM + law;
    if (column->spacing == SPACING_NORMAL && column->law[1] < 0)
        return REFUSE_AT(pair, reader->error, "the standard deviation of %s is %g; it must be 0 or more",
                         column->name, column->law[1]);
    if (column->spacing == SPACING_UNIFORM && column->law[0] > column->law[1])
        return REFUSE_AT(pair, reader->error, "the range of %s falls; put the lower end first", column->name);
    column->sample = halton_create(axis->column_count - 1, (uint64_t)axis->seed, &reader->study->arena);
    return !reader->study->arena.failed || OUT_OF_MEMORY(reader->error);
}

static bool read_whole(Reader *reader, const Node *node, double most, int64_t *whole)
{
    double value = 0;
    *whole = 0;
    if (!node) return true;
    if (!read_constant(reader, node, node->key, &value, NULL)) return false;
    if (value < 0 || value > most || value != floor(value))
        return REFUSE_AT(node, reader->error, "%s is %s; it must be a whole number from 0 to %.0f", node->key,
                         exact_number(value).text, most);
    *whole = (int64_t)value;
    return true;
}

static bool read_named_columns(Reader *reader, Axis *axis, CaseSource source, const Node *map)
{
    if (map->kind != NODE_MAP || !map->count)
        return REFUSE_AT(map, reader->error, "%s must be a map from names to %s", sources[source],
                         source == FROM_TABLE ? "lists, such as {m3: [1.02, 0.97], k: [3.1, 3.4]}"
                                              : "laws, such as {dm: {normal: [0, 0.02]}}");
    if (!make_columns(reader, axis, map, map->count)) return false;
    for (const Node *node = map->first; node; node = node->next) {
        Axis *column =
            node_check_slip(node, reader->error) ? add_column(reader, axis, node, node->key, NULL) : NULL;
        int64_t checksum = 0;
        if (!column || !(source == FROM_TABLE  ? read_table_column(reader, axis, column, node)
                         : source == FROM_DRAW ? read_draw(reader, axis, column, node)
                                               : read_whole(reader, node, UINT32_MAX, &checksum)))
            return false;
        if (source == FROM_MAP) column->checksum = (uint32_t)checksum;
    }
    return true;
}

static bool read_wanted_columns(const Reader *reader, const Node *list, const char **wanted)
{
    int count = 0;
    bool is_sound = list->kind == NODE_LIST && list->count && list->count <= MAX_COLUMNS;
    for (const Node *item = list->first; is_sound && item; item = item->next) {
        is_sound = item->kind == NODE_TEXT;
        wanted[count++] = item->text;
    }
    return is_sound || REFUSE_AT(list, reader->error,
                                 "columns must be a list of up to %d names, such as [m3, k]", MAX_COLUMNS);
}

/* NOLINTNEXTLINE(misc-no-recursion): documents are at most MAX_DEPTH deep */
static bool is_mentioned_in(const Node *node, const char *name)
{
    bool is_mentioned = node->kind == NODE_TEXT && mentions(node->text, name);
    for (const Node *child = node->first; child && !is_mentioned; child = child->next)
        is_mentioned = !(child->key && (same_word(child->key, "title") || same_word(child->key, "file"))) &&
                       is_mentioned_in(child, name);
    return is_mentioned;
}

static bool is_known_name(const void *context, const char *name)
{
    const Reader *reader = context;
    for (const Setting *parameter = reader->study->system.model->parameters; parameter->name; parameter++)
        if (same_text(parameter->name, name)) return true;
    return is_mentioned_in(reader->root, name);
}

/* A heading M3 means the study's m3, unless the study has an M3 too. */
static const char *as_the_study_spells(Reader *reader, const char *name)
{
    char *lower = arena_copy(&reader->study->arena, name, strlen(name));
    if (!lower || is_known_name(reader, name)) return name;
    for (char *letter = lower; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    return is_mentioned_in(reader->root, lower) ? lower : name;
}

static bool read_file(Reader *reader, Axis *axis, const Node *file, const Node *chosen)
{
    Arena *arena = &reader->study->arena;
    const char *wanted[MAX_COLUMNS + 1] = {0};
    if (file->kind != NODE_TEXT) return REFUSE_AT(file, reader->error, "file must be the path of a CSV file");
    if (chosen && !read_wanted_columns(reader, chosen, wanted)) return false;
    const char *path = path_beside_study(reader, file);
    Sheet **kept = &reader->hindsight.sheets[axis->dimension];
    const bool is_new = !*kept;
    if (is_new) *kept = TAKE(arena, Sheet, 1);
    Node *header = TAKE(arena, Node, 2);
    if (arena->failed) return OUT_OF_MEMORY(reader->error);
    const SheetRequest request = {
        .path = path, .wanted = chosen ? wanted : NULL, .is_known = is_known_name, .context = reader};
    if (is_new && !sheet_read(*kept, &request, arena, reader->error)) {
        const Error cause = *reader->error;
        if (strncmp(cause.message, path, strlen(path)) != 0)
            node_error(file, reader->error, "%s", cause.message);
        return false;
    }

    const Sheet *sheet = *kept;
    header[0] = (Node){.origin = path, .line = sheet->header_line};
    header[1] = (Node){.origin = path, .line = sheet->line_of_unnamed};
    if (sheet->line_of_unnamed)
        warn_at(reader, &header[1], "the first column has no name, so it is taken for an index and left out");
    axis->count = sheet->rows;
    axis->is_stored = sheet->rows * sheet->columns > MOST_NUMBERS_IN_TEXT;
    if (!make_columns(reader, axis, header, sheet->columns)) return false;
    for (int i = 0; i < sheet->columns; i++) {
        Axis *column =
            add_column(reader, axis, header, as_the_study_spells(reader, sheet->names[i]), sheet->units[i]);
        if (!column) return false;
        column->values = sheet->values[i];
        column->checksum = checksum_of_column(column);
    }
    return true;
}

static bool check_units(const Reader *reader, const Axis *axis, const Node *units)
{
    if (units && units->kind != NODE_MAP)
        return REFUSE_AT(units, reader->error, "the units of cases go by name, as in units: {%s: deg}",
                         axis->columns->name);
    /* A name is changed only in a second reading, and then the first has checked these. */
    const int first = reader->study->name_count - axis->column_count;
    for (int i = first; i < reader->study->name_count; i++)
        if (reader->hindsight.names[i]) return true;
    for (const Node *given = units ? units->first : NULL; given; given = given->next)
        if (index_of(given->key, reader->names + first) < 0)
            return REFUSE_AT(given, reader->error, "units has '%.60s', which is no name of these cases; %s",
                             given->key, suggest(given->key, reader->names + first).text);
    return true;
}

bool read_cases(Reader *reader, Axis *axis, const Node *node)
{
    static const char *const keys[CASE_SOURCES][6] = {
        [FROM_TABLE] = {"table", "units", "long_name"},
        [FROM_FILE] = {"file", "columns", "units", "long_name"},
        [FROM_DRAW] = {"draw", "count", "seed", "units", "long_name"},
        [FROM_MAP] = {"stored", "count", "units", "long_name"},
    };
    CaseSource source = FROM_TABLE;
    while (!node_child(node, sources[source])) source++;
    const Node *given = node_child(node, sources[source]);
    const Node *count = node_child(node, "count");
    axis->name = node->key;
    axis->long_name = "case number";
    axis->is_stored = source == FROM_MAP;
    if (!check_axis_name(reader, node, node->key) ||
        !node_check_keys(node, phrase("axis '%s', which has a %s", node->key, sources[source]).text,
                         keys[source], reader->error) ||
        !read_label(reader, node_child(node, "long_name"), &axis->long_name) ||
        !read_whole(reader, node_child(node, "seed"), 1e15, &axis->seed))
        return false;
    if (source >= FROM_DRAW && !count)
        return REFUSE_AT(node, reader->error, "axis '%s' lacks 'count'; say how many cases to draw", node->key);
    if ((count && !read_count_of(reader, axis, count)) ||
        !(source == FROM_FILE ? read_file(reader, axis, given, node_child(node, "columns"))
                              : read_named_columns(reader, axis, source, given)))
        return false;
    axis->units = "1";
    axis->spacing = SPACING_STEP;
    axis->step = 1;
    axis->to = (double)(axis->count - 1);
    axis->given_to = axis->to;
    return check_units(reader, axis, node_child(node, "units"));
}
