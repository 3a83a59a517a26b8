/* Prints the descriptors, as text or as JSON, in one walk. */
#include "cli/cli.h"
#include "models/list.h"
#include "typed/typed.h"
#include <stdio.h>

enum { JSON, SET };
static const Option options[] = {[JSON] = {"json", NULL, "print JSON"}, [SET] = SET_OPTION, {0}};

typedef struct {
    Text text;
    bool json, in_full, needs_comma;
    const char *only; /* the one name to describe, or NULL */
    const char *names[128];
    int name_count, matches;
} Page;

static void key(Page *page, const char *name)
{
    text_add(&page->text, "%s%s%s%s", page->needs_comma ? ", " : "", name ? "\"" : "", name ? name : "",
             name ? "\": " : "");
    page->needs_comma = true;
}

static void field(Page *page, const char *name, const char *value)
{
    if (!page->json) return;
    key(page, name);
    if (value)
        text_add_quoted(&page->text, value);
    else
        text_add(&page->text, "null");
}

static void enter(Page *page, const char *name, char bracket)
{
    if (!page->json) return;
    key(page, name);
    text_add(&page->text, "%c", bracket);
    page->needs_comma = false;
}

static void leave(Page *page, char bracket)
{
    if (page->json) {
        text_add(&page->text, "%c", bracket);
        page->needs_comma = true;
    }
}

static void list(Page *page, const char *name, const char *const *words, int most)
{
    enter(page, name, '[');
    for (int i = 0; words && i < most && words[i]; i++) field(page, NULL, words[i]);
    leave(page, ']');
}

static Phrase joined(const char *const *words, int most)
{
    Phrase all = {{0}};
    for (int i = 0; words && i < most && words[i]; i++)
        all = phrase("%s%s%s", all.text, i ? ", " : "", words[i]);
    return all;
}

/* Units that depend on the model are given for each that they differ in. */
static Phrase units_of(const char *units, const Measure *measure)
{
    Phrase all = {{0}};
    for (int i = 0; units && models[i]; i++) {
        const char *own = units_in(models[i], units);
        if ((!measure || measure_fits(measure, models[i])) &&
            !strstr(phrase(" %s ", all.text).text, phrase(" %s ", own).text))
            all = phrase("%s%s%s", all.text, *all.text ? " or " : "", own);
    }
    return *all.text || !units ? all : phrase("%s", units_in(&any_typed_model, units));
}

static Phrase allowed_values(const Setting *setting)
{
    static const char *const of_model[] = {
        [COORDINATE_NAMES] = "coordinates",     [ANGLE_NAMES] = "one of the angles",
        [PART_NAMES] = "one of the parts",      [POSITION_NAMES] = "a coordinate",
        [PARAMETER_NAMES] = "a real parameter", [LAW_NAMES] = "a law that `spring` takes"};
    if (setting->words_from) return phrase("%s", of_model[setting->words_from]);
    switch (setting->kind) {
    case WORD: return joined(setting->words, INT_MAX);
    case WHOLE:
        return setting->names_body ? phrase("1 to n") : phrase("%d to %d", setting->least, setting->most);
    case SIGNAL: return phrase("an expression");
    case SIGNALS: return phrase("{NAME: expression, ...}");
    case BOX: return phrase("{ITEM: [low, high], ...}");
    default: return phrase("%s", bound_words[setting->bound]);
    }
}

static void print_settings(Page *page, const char *heading, const Setting *settings, const Measure *measure)
{
    static const char *const kinds[] = {"real", "whole", "word", "words", "expression", "expressions", "box"};
    static const char *const shapes[] = {"single", "per_body", "range", "per_spring"};
    static const char *const repetitions[] = {"", ", per body", "", ", per spring"};
    enter(page, heading, '[');
    if (!page->json && page->in_full && settings->name) text_add(&page->text, "    %s:\n", heading);
    for (const Setting *s = settings; page->in_full && s->name; s++) {
        const Phrase preset =
            s->shape == RANGE ? phrase("[%s]", joined(s->preset, 2).text) : joined(s->preset, 1);
        const Phrase units = units_of(s->units, measure);
        const Phrase allowed = allowed_values(s);
        if (!page->json)
            text_add(&page->text, "      %-19s %-9s %-8s %s%s (%s)\n", s->name,
                     s->required    ? "required"
                     : *preset.text ? preset.text
                                    : "-",
                     units.text, s->meaning, repetitions[s->shape], allowed.text);
        enter(page, NULL, '{');
        field(page, "name", s->name);
        field(page, "meaning", s->meaning);
        field(page, "units", s->units ? units.text : NULL);
        field(page, "default", s->required ? "required" : *preset.text ? preset.text : NULL);
        field(page, "kind", kinds[s->kind]);
        field(page, "shape", shapes[s->shape]);
        field(page, "allowed", allowed.text);
        if (s->words) list(page, "words", s->words, INT_MAX);
        leave(page, '}');
    }
    leave(page, ']');
}

static void print_variables(Page *page, const Variable *variables, const Measure *measure)
{
    for (const Variable *v = variables; page->in_full && v->name; v++) {
        const Phrase name =
            v->dimension[0] ? phrase("%s[%s]", v->name, joined(v->dimension, 2).text) : phrase("%s", v->name);
        const Phrase units = units_of(v->units, measure);
        if (!page->json)
            text_add(&page->text, "      %-29s %-8s %s%s%s\n", name.text, units.text, v->long_name,
                     v->words ? ": " : "", joined(v->words, INT_MAX).text);
        enter(page, NULL, '{');
        field(page, "name", v->name);
        field(page, "meaning", v->long_name);
        field(page, "units", v->units ? units.text : NULL);
        list(page, "dimensions", v->dimension, 2);
        if (v->words) list(page, "words", v->words, INT_MAX);
        leave(page, '}');
    }
}

static void begin_group(Page *page, const char *name)
{
    enter(page, name, '[');
    if (!page->json && !page->only) text_add(&page->text, "%s:\n", name);
}

/* Returns whether the item is wanted; the caller then ends it with leave(). */
static bool begin_item(Page *page, const char *name, const char *summary, const char *note)
{
    if (index_of(name, page->names) < 0) page->names[page->name_count++] = name;
    if (page->only && !same_word(page->only, name)) return false;
    page->matches++;
    if (!page->json)
        text_add(&page->text, "  %-19s %s%s\n", name, summary, *note ? phrase(" (%s)", note).text : "");
    enter(page, NULL, '{');
    field(page, "name", name);
    field(page, "summary", summary);
    return true;
}

static void print_model(Page *page, const Model *model)
{
    if (!begin_item(page, model->name, model->summary,
                    page->in_full ? phrase("duration %s", model->duration).text : ""))
        return;
    field(page, "duration", model->duration);
    print_settings(page, "parameters", model->parameters, NULL);
    print_settings(page, "start", model->start, NULL);
    leave(page, '}');
}

/* With all that a typed model can have, or else with the least. */
static bool fits_a_typed_model(const Measure *measure)
{
    Model bare = any_typed_model;
    bare.capabilities &= ~HAS_ENERGY;
    return measure_fits(measure, &any_typed_model) || measure_fits(measure, &bare);
}

static void print_measure(Page *page, const Measure *measure)
{
    const char *fitting[MAX_LISTED_MODELS + 2] = {0};
    const Model *first = NULL;
    int count = 0;
    for (int i = 0; models[i]; i++)
        if (measure_fits(measure, models[i])) {
            fitting[count++] = models[i]->name;
            first = first ? first : models[i];
        }
    if (fits_a_typed_model(measure)) {
        fitting[count] = any_typed_model.name;
        first = first ? first : &any_typed_model;
    }
    if (!first || !begin_item(page, measure->name, measure->summary, joined(fitting, INT_MAX).text)) return;
    list(page, "models", fitting, INT_MAX);
    print_settings(page, "options", measure->options, measure);
    if (!page->json && page->in_full) text_add(&page->text, "    variables:\n");
    enter(page, "variables", '[');
    if (measure->shows_state) print_variables(page, first->state, measure);
    print_variables(page, measure->variables, measure);
    if (measure->signal_variables) print_variables(page, measure->signal_variables, measure);
    leave(page, ']');
    leave(page, '}');
}

static void print_all(Page *page)
{
    enter(page, NULL, '{');
    begin_group(page, "models");
    for (int i = 0; models[i]; i++) print_model(page, models[i]);
    leave(page, ']');
    begin_group(page, "measures");
    for (int i = 0; measures[i]; i++) print_measure(page, measures[i]);
    leave(page, ']');
    begin_group(page, "methods");
    for (int i = 0; methods[i]; i++)
        if (begin_item(page, methods[i]->name,
                       phrase("order %d: %s", methods[i]->order, methods[i]->summary).text, ""))
            leave(page, '}');
    if (begin_item(page, "fastest", "at each point, the method expected to cost least", "")) leave(page, '}');
    leave(page, ']');
    begin_group(page, "controls");
    if (begin_item(page, "global", "the tolerance bounds the error of the whole run (the default)", ""))
        leave(page, '}');
    if (begin_item(page, "local", "it bounds that of each step, which follows the motion; for chaos", ""))
        leave(page, '}');
    leave(page, ']');
    begin_group(page, "statuses");
    for (int i = 0; i < STATUS_COUNT; i++)
        if (begin_item(page, status_names[i], status_meanings[i], "")) leave(page, '}');
    leave(page, ']');
    leave(page, '}');
    text_add(&page->text, "%s",
             page->json   ? "\n"
             : page->only ? ""
                          : "\n'pendsweep describe NAME' gives options, units and defaults.\n");
}

static bool describe_study(const Arguments *arguments, Error *error)
{
    const char *path = arguments->operands.values[0];
    Study *study = load_study(path, study_options(&arguments->options[SET], true), NULL, error);
    if (!study) return false;
    study_tell_warnings(study, &to_terminal);
    Text text = {0};
    const char *name = study->system.model->name;
    text_add(&text, "model: %s\n", name);
    if (study->typed)
        explain_typed(study->typed, &text);
    else
        text_add(
            &text,
            "It is built in: 'pendsweep describe %s' lists its parameters, and the manual has its equations.\n",
            name);
    text_add(&text, "\nThe complete study:\n%s", study->text);
    const bool described = !text.failed || OUT_OF_MEMORY(error);
    if (described) fputs(text_of(&text), stdout);
    text_free(&text);
    study_free(study);
    return described;
}

/* No name has a dot or a slash. */
static bool is_a_path(const char *operand) { return operand && strpbrk(operand, "./"); }

static bool describe(const Arguments *arguments, Error *error)
{
    if (is_a_path(arguments->operands.values[0]))
        return option_value(arguments, JSON)
                   ? REFUSE(error, "--json lists what is built in, and takes no study; leave one of them out")
                   : describe_study(arguments, error);
    if (option_value(arguments, SET)) return REFUSE(error, "--set changes a study, so give the path of one");
    Page page = {.json = option_value(arguments, JSON), .only = arguments->operands.values[0]};
    page.in_full = page.json || page.only;
    print_all(&page);
    const bool described =
        (!page.text.failed || OUT_OF_MEMORY(error)) &&
        (page.matches || !page.only ||
         REFUSE(error, "nothing is called '%.60s'; %s", page.only, suggest(page.only, page.names).text));
    if (described) fputs(text_of(&page.text), stdout);
    text_free(&page.text);
    return described;
}

const Command describe_command = {
    .name = "describe",
    .operands = "[NAME, STUDY or MAP.nc]",
    .summary = "List models, measures and methods with their options, or print a study's equations.",
    .options = options,
    .least_operands = 0,
    .most_operands = 1,
    .alone = describe};
