/* What a study has to say that does not stop it. */
#include "base/basics.h"
#include "study/reader.h"
#include <stdarg.h>
#include <stdio.h>

enum { MOST_WARNINGS = 40 }; /* a long list may have one for each value */

void warn_at(Reader *reader, const Node *node, const char *format, ...)
{
    char what[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    Error placed;
    if (node) node_error(node, &placed, "%s", what);
    const char *text = node ? placed.message : what;

    int count = 0;
    Warning **last = &reader->study->warnings;
    for (; *last; last = &(*last)->next, count++)
        if (same_text((*last)->text, text)) return;
    if (count > MOST_WARNINGS) return;
    if (count == MOST_WARNINGS) text = "there are more warnings; mend those above to see them";
    Warning *warning = TAKE(&reader->study->arena, Warning, 1);
    if (warning) warning->text = arena_copy(&reader->study->arena, text, strlen(text));
    if (warning && warning->text) *last = warning;
}

void study_tell_warnings(const Study *study, const Listener *listener)
{
    for (const Warning *warning = study->warnings; warning; warning = warning->next)
        tell(listener, "%s", warning->text);
}

void study_tell_difference(const Study *stored, const Study *fresh, const char *path, const Listener *listener)
{
    if (stored == fresh) return;
    if (!fresh || !same_text(stored->identity, fresh->identity)) {
        tell(listener,
             "%s has format %d, and keeps that release's reading of its degrees, which took 1/2 deg for 1/(2 "
             "deg), and units such as Degrees or deg/s for radians; a fresh run reads this study differently",
             path, stored->map_format);
        return;
    }
    for (int i = 0; i < stored->grid.rank; i++) {
        const Axis *kept = &stored->grid.axes[i];
        const Axis *corrected = &fresh->grid.axes[i];
        int64_t index = 0;
        while (index < kept->count && axis_value(kept, index) == axis_value(corrected, index)) index++;
        if (index < kept->count)
            tell(listener,
                 "%s has format %d, and keeps its values of axis '%s', such as %s where a fresh run has %s",
                 path, stored->map_format, kept->name, exact_number(axis_value(kept, index)).text,
                 exact_number(axis_value(corrected, index)).text);
    }
}

void study_tell_limits(const Study *study, uint64_t limits_met, const Listener *listener)
{
    for (const ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count;
         chosen++)
        for (int i = 0; chosen->measure->options[i].name; i++) {
            const Setting *option = &chosen->measure->options[i];
            if (limits_met & limit_bit(&chosen->slots, i))
                tell(listener, "at some points %s; raise the option %s of %s", option->when_met, option->name,
                     chosen->measure->name);
        }
}

Phrase study_list_limits(const Study *study)
{
    Phrase list = {{0}};
    for (const ChosenMeasure *chosen = study->measures; chosen < study->measures + study->measure_count;
         chosen++)
        for (const Setting *option = chosen->measure->options; option->name; option++)
            if (option->when_met && option->kind == WHOLE && !strstr(list.text, option->name))
                list = phrase("%s%s%s", list.text, *list.text ? " or " : "", option->name);
    return list;
}

/* `at` is the end of a line of a study's text. */
static const char *past_axes(const char *at)
{
    if (strncmp(at, "\naxes:\n", strlen("\naxes:\n")) != 0) return at;
    do at = strchr(at + 1, '\n');
    while (at[1] == ' ');
    return at;
}

/* The first line of the two complete studies that differs, apart from their titles. */
Phrase study_first_difference(const Study *stored, const Study *given, bool ignores_axes)
{
    const char *old = strstr(stored->text, "\nmodel:");
    const char *new = strstr(given->text, "\nmodel:");
    while (*old && *new) {
        if (ignores_axes) {
            old = past_axes(old);
            new = past_axes(new);
        }
        old += strspn(old, "\n ");
        new += strspn(new, "\n ");
        const int old_length = (int)strcspn(old, "\n");
        const int new_length = (int)strcspn(new, "\n");
        const Phrase was = phrase("%.*s", MIN(old_length, 90), old);
        const Phrase is = phrase("%.*s", MIN(new_length, 90), new);
        if (strncmp(old, new, strcspn(old, ":\n") + 1) != 0) { /* one of them has a key more */
            const bool old_has_more = !strstr(new, was.text);
            return phrase(old_has_more ? ", which has '%s'" : ", which lacks '%s'",
                          old_has_more ? was.text : is.text);
        }
        if (old_length != new_length || memcmp(old, new, (size_t)old_length) != 0)
            return phrase(", which has '%s' where this has '%s'", was.text, is.text);
        old += old_length;
        new += new_length;
    }
    return (Phrase){{0}};
}
