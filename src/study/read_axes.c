/* Reads `axes`: ranges, lists and their units. */
#include "base/basics.h"
#include "base/version.h"
#include "study/reader.h"

enum { LONGEST_AXIS_NAME = 64 };

bool read_number_of(Reader *reader, const Axis *axis, const Node *node, double *value)
{
    bool in_degrees = false;
    if (!read_constant(reader, node, phrase("axis '%s'", axis->name).text, value, &in_degrees)) return false;
    if (!in_degrees || !axis->in_degrees) return true;
    if (!(reader->loosely_in_degrees & BIT(axis->dimension)))
        return REFUSE_AT(node, reader->error,
                         "axis '%s' has units deg, so 'deg' would apply a second time; write the bare number",
                         axis->name);
    *value = short_decimal(*value / DEGREE, 1e-15);
    return true;
}

static void note_angles(Reader *reader, const Axis *axis, const Node *const *values, int count)
{
    if (!axis->in_degrees && doubt_mixed_angles(reader, phrase("axis '%s'", axis->name).text, values, count))
        reader->given_as_angles |= BIT(axis->dimension);
}

/* For a refusal, whose cause may be what would only have drawn a warning. */
static const char *hint_for(const Reader *reader, const Axis *axis, const Node *node)
{
    return reader->given_as_angles & BIT(axis->dimension) ? " (a value without deg is in radians)"
                                                          : decimal_comma_hint(node);
}

/* [0,5, 6,7] rises, and so would pass for four values. */
static bool is_in_cramped_pairs(const Node *list)
{
    int place = 0;
    for (const Node *item = list->first; item; item = item->next, place++)
        if (item->kind != NODE_TEXT || item->cramped != place % 2 ||
            item->text[strspn(item->text, "-0123456789")])
            return false;
    return place >= 4 && place % 2 == 0;
}

bool read_listed_values(Reader *reader, Axis *axis, const Node *list)
{
    if (list->kind != NODE_LIST || !list->count)
        return REFUSE_AT(list, reader->error, "axis '%s' has no list of values; write them as [1, 2, 3]",
                         axis->name);
    if (is_in_cramped_pairs(list))
        return REFUSE_AT(
            list, reader->error,
            "axis '%s' seems to have decimal commas; write decimal points, or a space after every comma",
            axis->name);
    double *values = TAKE(&reader->study->arena, double, list->count);
    const Node **items = TAKE(&reader->study->arena, const Node *, list->count);
    if (!values || !items) return OUT_OF_MEMORY(reader->error);
    int count = 0;
    for (const Node *item = list->first; item; item = item->next) items[count++] = item;
    note_angles(reader, axis, items, count);
    axis->spacing = SPACING_LIST;
    axis->values = values;
    axis->count = count;
    for (int i = 0; i < count; i++)
        if (!read_number_of(reader, axis, items[i], &values[i])) return false;
    return true;
}

static bool read_list(Reader *reader, Axis *axis, const Node *list)
{
    if (!read_listed_values(reader, axis, list)) return false;
    const double *values = axis->values;
    const double *value = values + 1;
    for (const Node *item = list->first->next; item; item = item->next, value++) {
        if (value[0] == value[-1] || (value[0] > value[-1]) != (values[1] > values[0]))
            return REFUSE_AT(item, reader->error,
                             "axis '%s' has %g after %g; its values must rise or fall strictly%s", axis->name,
                             value[0], value[-1], hint_for(reader, axis, list));
    }
    return true;
}

static bool set_count(Reader *reader, Axis *axis, const Node *node, double count)
{
    if (count > MAX_AXIS_VALUES)
        return REFUSE_AT(node, reader->error,
                         "axis '%s' has %.15g values; the limit is 10^7 (10,000,000) on an axis", axis->name,
                         count);
    axis->count = (int64_t)count;
    return true;
}

static bool read_step(Reader *reader, Axis *axis, const Node *node)
{
    if (axis->spacing == SPACING_LOG)
        return REFUSE_AT(node, reader->error, "a log axis has no single step; give a count");
    if (!read_number_of(reader, axis, node, &axis->step)) return false;
    const double steps = (axis->to - axis->from) / axis->step;
    const double whole = floor(steps + 1e-9);
    if (axis->step == 0 || steps < 0)
        return REFUSE_AT(node, reader->error, "a step of %g does not lead from %g to %g; it must be %s 0%s",
                         axis->step, axis->from, axis->to, axis->to < axis->from ? "below" : "above",
                         hint_for(reader, axis, node));
    if (whole == 0 && steps > 1e-9)
        warn_at(reader, node, "axis '%s' has the one value %g, since a step of %g leads beyond %g", axis->name,
                axis->from, axis->step, axis->to);
    axis->spacing = SPACING_STEP;
    axis->given_to = axis->to;
    if (steps - whole > 1e-9) axis->to = axis->from + whole * axis->step;
    return set_count(reader, axis, node, whole + 1);
}

bool read_count_of(Reader *reader, Axis *axis, const Node *node)
{
    double count = 0;
    if (!read_constant(reader, node, "count", &count, NULL)) return false;
    count = short_decimal(count, 1e-14); /* it may be computed, as 0.3 / 0.1 + 1 is */
    if (count < 1 || count != floor(count))
        return REFUSE_AT(node, reader->error, "count is %s; it must be a whole number, 1 or more",
                         exact_number(count).text);
    const char *point = node->text + strspn(node->text, "0123456789");
    if (same_text(point, ".000"))
        warn_at(reader, node, "count is %s, which is read as %g; write thousands without a point", node->text,
                count);
    if (count == 1 && axis->from != axis->to)
        return REFUSE_AT(node, reader->error,
                         "one value cannot include both ends; make count 2 or more, or write the axis as [%g]",
                         axis->from);
    return set_count(reader, axis, node, count);
}

/* Rounding is coarsest at one end or the other. */
static bool is_distinct(const Axis *axis)
{
    return axis->count == 1 || (fabs(axis_value(axis, 1) - axis->from) > 1e-14 * fabs(axis->from) &&
                                fabs(axis_value(axis, axis->count - 2) - axis->to) > 1e-14 * fabs(axis->to) &&
                                isfinite((axis->to - axis->from) * (double)axis->count));
}

static bool read_range(Reader *reader, Axis *axis, const Node *node)
{
    static const char *const scales[] = {"linear", "log", NULL};
    const Node *from = node_child(node, "from");
    const Node *to = node_child(node, "to");
    const Node *scale = node_child(node, "scale");
    const Node *count = node_child(node, "count");
    const Node *step = node_child(node, "step");
    if (count && step)
        return REFUSE_AT(step, reader->error, "axis '%s' has both count and step; give one", axis->name);
    if (!from || !to || !(count || step))
        return REFUSE_AT(node, reader->error,
                         "axis '%s' lacks '%s'; write {from, to, count}, {from, to, step} or a list",
                         axis->name,
                         !from ? "from"
                         : !to ? "to"
                               : "count");
    note_angles(reader, axis, (const Node *const[]){from, to, step}, 3);
    const int spacing = scale ? read_word(scale, "scale", scales, reader->error) : SPACING_LINEAR;
    if (spacing < 0 || !read_number_of(reader, axis, from, &axis->from) ||
        !read_number_of(reader, axis, to, &axis->to))
        return false;
    axis->spacing = spacing;
    if (spacing == SPACING_LOG && (axis->from == 0 || axis->to == 0 || (axis->from < 0) != (axis->to < 0)))
        return REFUSE_AT(node, reader->error,
                         "log axis '%s' reaches or crosses 0; both ends must be positive, or both negative",
                         axis->name);
    if (!(count ? read_count_of(reader, axis, count) : read_step(reader, axis, step))) return false;
    if (!is_distinct(axis))
        return REFUSE_AT(node, reader->error,
                         "the values of axis '%s' cannot be told apart; they must rise or fall strictly",
                         axis->name);
    if (reader->study->map_format > FIRST_MAP_FORMAT) axis_round(axis);
    return true;
}

bool read_label(const Reader *reader, const Node *node, const char **label)
{
    if (!node) return true;
    if (node->kind != NODE_TEXT || !*node->text)
        return REFUSE_AT(node, reader->error, "%s must be text", node->key);
    *label = node->text;
    return true;
}

/* Studies are in use that label an axis "Degrees" and convert it themselves, so such a spelling gives way. */
void interpret_units(Reader *reader, Axis *axis)
{
    static const char *const strict_degrees[] = {"deg", "degree", "degrees", "°", NULL};
    const bool strict = index_of(axis->units, strict_degrees) >= 0;
    const bool loose = !strict && degree_units(axis->units) && reader->study->map_format > FIRST_MAP_FORMAT &&
                       !(reader->hindsight.labels & BIT(axis->dimension));
    const bool is_column = axis != &reader->study->grid.axes[axis->dimension];
    if (loose && !is_column) reader->loosely_in_degrees |= BIT(axis->dimension);
    axis->in_degrees = strict || loose;
    if (axis->in_degrees) axis->units = degree_units(axis->units);
    if (same_units(axis->units, "s")) axis->units = "s"; /* xarray turns "seconds" into timedeltas */
}

bool check_axis_name(const Reader *reader, const Node *node, const char *name)
{
    if (invisible_character(name))
        return REFUSE_AT(node, reader->error, "'%.70s' cannot name an axis; %s", name,
                         suggest(name, (const char *const[]){NULL}).text);
    if (!is_identifier(name) || strlen(name) > LONGEST_AXIS_NAME)
        return REFUSE_AT(node, reader->error,
                         "'%.70s' cannot name an axis; use a letter, then up to %d letters, digits or '_'",
                         name, LONGEST_AXIS_NAME - 1);
    return !is_reserved_name(name) ||
           REFUSE_AT(node, reader->error,
                     "'%s' is a function or constant in expressions; give the axis another name", name);
}

bool add_name(Reader *reader, Axis *axis, const Node *node, const char *name)
{
    Study *study = reader->study;
    const char *meant = reader->hindsight.names[study->name_count];
    axis->name = meant ? meant : name;
    if (meant)
        warn_at(reader, node, "axis '%s' is read as the parameter %s, and has that name in the map", name,
                meant);
    if (index_of(axis->name, reader->names) >= 0)
        return REFUSE_AT(node, reader->error, "'%s' names two axes or columns; rename one of them", axis->name);
    reader->names[study->name_count] = axis->name;
    reader->name_nodes[study->name_count] = node;
    study->named[study->name_count++] = axis;
    return check_axis_name(reader, node, axis->name);
}

static bool read_axis(Reader *reader, Axis *axis, const Node *node)
{
    static const char *const keys[] = {"from",  "to",        "count", "step", "scale", "values",
                                       "units", "long_name", "table", "file", "draw",  NULL};
    if (!node_check_slip(node, reader->error)) return false;
    if (same_text(node->key, "time"))
        warn_at(
            reader, node,
            "cdo takes an axis named 'time' for a calendar, and may skip the map's variables; another name, "
            "such as 't', is safer");
    if (is_list_of_cases(node)) return read_cases(reader, axis, node);
    if (!add_name(reader, axis, node, node->key)) return false;
    if (node->kind != NODE_MAP) return read_list(reader, axis, node);
    if (!node_check_keys(node, phrase("axis '%s'", axis->name).text, keys, reader->error) ||
        !read_label(reader, node_child(node, "units"), &axis->units) ||
        !read_label(reader, node_child(node, "long_name"), &axis->long_name))
        return false;
    if (axis->units) interpret_units(reader, axis);
    const Node *values = node_child(node, "values");
    if (!values) return read_range(reader, axis, node);
    for (const Node *other = node->first; other; other = other->next)
        if (index_of_word(other->key, keys) < index_of("values", keys))
            return REFUSE_AT(other, reader->error, "axis '%s' has both values and %s; give a list or a range",
                             axis->name, other->key);
    return read_list(reader, axis, values);
}

bool read_axes(Reader *reader)
{
    Grid *grid = &reader->study->grid;
    const Node *axes = node_child(reader->root, "axes");
    grid->points = 1;
    if (!axes || axes->kind == NODE_EMPTY) return true;
    if (axes->kind != NODE_MAP)
        return REFUSE_AT(axes, reader->error,
                         "axes must be a map from names to values, such as k: {from: 0, to: 1, count: 11}");
    for (const Node *node = axes->first; node; node = node->next) {
        if (grid->rank == MAX_AXES)
            return REFUSE_AT(node, reader->error, "too many axes; the limit is %d", MAX_AXES);
        reader->axis_nodes[grid->rank] = node;
        Axis *axis = &grid->axes[grid->rank];
        axis->dimension = grid->rank++;
        if (!read_axis(reader, axis, node)) return false;
        if ((double)grid->points * (double)axis->count > MAX_POINTS)
            return REFUSE_AT(node, reader->error, "the grid has too many points; the limit is 10^12");
        grid->points *= axis->count;
    }
    return true;
}
