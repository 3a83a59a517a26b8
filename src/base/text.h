/* Building text, and suggesting the name that a user meant. */
#pragma once
#include "base/error.h"
#include <stddef.h>

typedef struct {
    char *characters;
    size_t length, capacity;
    bool failed;
} Text;

void text_add(Text *text, const char *format, ...) PRINTF_LIKE(2);
/* In double quotes, escaped so that both JSON and YAML read it back. */
void text_add_quoted(Text *text, const char *string);
const char *text_of(const Text *text);
void text_free(Text *text);

/* Returned by value, so that it can stand among a printf's arguments. */
typedef struct {
    char text[480];
} Phrase;

Phrase phrase(const char *format, ...) PRINTF_LIKE(1);
/* The fewest digits that read back as the same double. */
Phrase exact_number(double value);
Phrase readable_bytes(double bytes);
Phrase readable_time(double seconds);

/* "did you mean 'x'?" if one of the NULL-ended `names` is close to `wrong`, and else a list of them. */
Phrase suggest(const char *wrong, const char *const *names);
/* The name of one that pasting may have brought into the text, or NULL. */
const char *invisible_character(const char *text);
/* The place of `name` among the NULL-ended `names`, or -1. */
int index_of(const char *name, const char *const *names);
/* The same, but failing that in any letter case. */
int index_of_word(const char *word, const char *const *names);
/* As a whole word.  `text` may be NULL. */
bool mentions(const char *text, const char *name);
/* strtod() with a decimal point whatever the caller's locale. */
double read_number(const char *text, char **end);
