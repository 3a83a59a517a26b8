/* Text that has a meaning, but perhaps not the one that its author had in mind. */
#include "base/basics.h"
#include "study/reader.h"
#include <ctype.h>

static const char digits[] = "0123456789";

/* Whether "a,b" could be one number, as 0,5 and -1,25 deg could. */
static bool may_be_one_number(const Node *a, const Node *b)
{
    return a->kind == NODE_TEXT && b->kind == NODE_TEXT && b->cramped && *a->text &&
           isdigit((unsigned char)a->text[strlen(a->text) - 1]) && !strchr(a->text, '.') &&
           isdigit((unsigned char)*b->text) && b->text[strspn(b->text, digits)] != '.';
}

/* [1,2,3] is a list.  The signs of a decimal comma are a space after other commas, and a leading zero. */
static void doubt_commas(Reader *reader, const Node *list, bool has_decimal_points)
{
    const Node *suspect = NULL;
    bool has_sign = list->count == 2 && list->line && !has_decimal_points;
    for (const Node *item = list->first; item && item->next; item = item->next) {
        const Node *next = item->next;
        has_sign |= !next->cramped && next->line == item->line && next->kind == NODE_TEXT;
        if (!may_be_one_number(item, next)) continue;
        has_sign |= next->text[0] == '0' && isdigit((unsigned char)next->text[1]);
        if (!suspect) suspect = item;
    }
    if (suspect && has_sign)
        warn_at(reader, suspect,
                "'%.30s,%.30s' is read as two values; if that is a decimal comma write a point, and else put a "
                "space after it",
                suspect->text, suspect->next->text);
}

/* NOLINTBEGIN(misc-no-recursion): documents are at most MAX_DEPTH deep */
static bool shows_decimal_points(const Node *node)
{
    const char *point = node->kind == NODE_TEXT ? strchr(node->text, '.') : NULL;
    bool shows = node->quoted_key || (point && isdigit((unsigned char)point[1]));
    for (const Node *child = node->first; child && !shows; child = child->next)
        shows = shows_decimal_points(child);
    return shows;
}

static void doubt_node(Reader *reader, const Node *node, bool has_decimal_points)
{
    static const char of_yaml[] = "tag:yaml.org,2002:";
    if (node->tag && strncmp(node->tag, of_yaml, strlen(of_yaml)) != 0)
        warn_at(reader, node, "the tag '%.60s' has no effect; put text that starts with '!' in quotes",
                node->tag);
    if (node->kind == NODE_LIST) doubt_commas(reader, node, has_decimal_points);
    for (const Node *child = node->first; child; child = child->next)
        doubt_node(reader, child, has_decimal_points);
}
/* NOLINTEND(misc-no-recursion) */

void doubt_document(Reader *reader) { doubt_node(reader, reader->root, shows_decimal_points(reader->root)); }

void doubt_expression(Reader *reader, const Node *node, const char *what, const Expression *expression,
                      bool in_list)
{
    if (node->kind != NODE_TEXT) return; /* a default */
    if (expression->doubt) warn_at(reader, node, "%s is '%.60s', and %s", what, node->text, expression->doubt);
    if (expression->may_be_list && in_list)
        warn_at(
            reader, node,
            "%s has '%.60s', which is read as one sum; put commas between values, or a space after the sign",
            what, node->text);
}

/* Whether the axis is in units such as cm, and is used with a factor that cannot be meant to convert them. */
static bool lacks_conversion(const Axis *axis, int index, const Expression *expression)
{
    static const char *const scaled_units[] = {"cm",  "mm", "km",   "g",    "ms",   "mrad", "grad",
                                               "gon", "in", "N/cm", "N/mm", "kN/m", "mN/m", NULL};
    if (!expression_uses_only(expression, index) || index_of_word(axis->units, scaled_units) < 0) return false;
    double values[MAX_NAMES] = {0};
    values[index] = 1;
    const double factor = fabs(expression_value(expression, values));
    return factor > 0.1 && factor < 10;
}

void doubt_use_of_axes(Reader *reader, const Node *node, const Setting *setting, const Expression *expression)
{
    const char *wanted = units_in(reader->study->system.model, setting->units);
    for (int i = 0; i < reader->study->name_count; i++) {
        const Axis *axis = reader->study->named[i];
        const unsigned bit = BIT(axis->dimension);
        /* Degrees are tracked by dimension, which the columns of a list share. */
        const bool is_column = reader->study->grid.axes[axis->dimension].column_count;
        if (is_column && !expression_uses_only(expression, i)) continue;
        const bool given_as_angles = !is_column && reader->given_as_angles & bit;
        if (expression->converted_axes & bit && (axis->in_degrees || given_as_angles))
            warn_at(reader, node,
                    "%s seems to convert axis '%s' from degrees, but expressions see it in radians already",
                    setting->name, axis->name);
        const bool has_label =
            axis->units && !axis->in_degrees && !same_text(axis->units, "1") && !given_as_angles;
        if (!has_label || (expression_plain_slot(expression) != i && !lacks_conversion(axis, i, expression)))
            continue;
        const bool any_label_fits = same_text(wanted, "1") && !same_text(axis->units, "%");
        if (!any_label_fits && !same_units(axis->units, wanted))
            warn_at(reader, node,
                    "the units '%.40s' of axis '%s' are only a label, so %s takes its numbers as %s",
                    axis->units, axis->name, setting->name, same_text(wanted, "1") ? "they are" : wanted);
    }
}

bool doubt_mixed_angles(Reader *reader, const char *what, const Node *const *values, int count)
{
    const Node *angle = NULL;
    const Node *bare = NULL;
    for (int i = 0; i < count; i++) {
        if (!values[i] || values[i]->kind != NODE_TEXT) continue;
        const char *text = values[i]->text;
        Arena arena = {0};
        Expression expression;
        if (expression_compile(&arena, text, NULL, &expression, &(Phrase){{0}})) {
            if (expression.in_degrees)
                angle = values[i];
            else if (expression_constant(&expression) != 0 && !text[strspn(text, "0123456789.eE+-/ ")])
                bare = values[i]; /* one with pi in it is meant as radians */
        }
        arena_free(&arena);
    }
    if (angle && bare)
        warn_at(reader, bare,
                "%s has '%.40s' beside '%.40s', and takes the first as radians; give each value its deg", what,
                bare->text, angle->text);
    return angle;
}
