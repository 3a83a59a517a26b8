/* Phrases, growing text, numbers as text, and suggestions for misspelt words. */
#include "base/text.h"
#include "base/basics.h"
#include <ctype.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void text_add(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    text->failed |= added < 0;
    if (text->failed) return;
    const size_t needed = text->length + (size_t)added + 1;
    if (needed > text->capacity) {
        char *grown = realloc(text->characters, 2 * needed);
        text->failed = !grown;
        if (!grown) return;
        text->characters = grown;
        text->capacity = 2 * needed;
    }
    va_start(arguments, format);
    vsnprintf(text->characters + text->length, (size_t)added + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)added;
}

void text_add_quoted(Text *text, const char *string)
{
    text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c == '"' || *c == '\\') {
            text_add(text, "\\%c", *c);
        } else if (*c < ' ' || *c == 0x7f) {
            text_add(text, "\\u%04x", *c);
        } else if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) { /* the control characters of Latin-1 */
            text_add(text, "\\u%04x", *++c);
        } else if (c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe) { /* U+FFFE and U+FFFF */
            text_add(text, "\\u%04x", 0xffc0 + (c[2] & 0x3f));
            c += 2;
        } else {
            text_add(text, "%c", *c);
        }
    }
    text_add(text, "\"");
}

const char *text_of(const Text *text) { return text->characters ? text->characters : ""; }

void text_free(Text *text)
{
    free(text->characters);
    *text = (Text){0};
}

Phrase phrase(const char *format, ...)
{
    Phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

double read_number(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return strtod(text, end);
    const double value = strtod_l(text, end, plain);
    freelocale(plain);
    return value;
}

Phrase exact_number(double value)
{
    for (int digits = 15;; digits++) {
        Phrase made = phrase("%.*g", digits, value);
        char *comma = strchr(made.text, ','); /* a host program may have set a locale */
        if (comma) *comma = '.';
        if (digits == 17 || read_number(made.text, NULL) == value) return made;
    }
}

Phrase readable_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit < COUNT_OF(units) - 1; unit++) bytes /= 1000;
    return phrase("%.3g %s", bytes, units[unit]);
}

Phrase readable_time(double seconds)
{
    if (seconds < 60) return phrase("%.1f s", seconds);
    const double whole = round(seconds);
    return phrase("%.0f:%02.0f:%02.0f", floor(whole / 3600), fmod(floor(whole / 60), 60), fmod(whole, 60));
}

enum { LONGEST_NAME = 48 };

/* Insertions, deletions, changes and swaps of neighbours; case is free. */
static int edit_distance(const char *a, const char *b)
{
    const int rows = (int)strnlen(a, LONGEST_NAME);
    const int columns = (int)strnlen(b, LONGEST_NAME);
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int best = i + j;
            if (i && j) {
                const int changed = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = MIN(cost[i - 1][j - 1] + changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

const char *invisible_character(const char *text)
{
    static const char *const known[][2] = {
        {"\u00a0", "a no-break space, U+00A0"},  {"\u00ad", "a soft hyphen, U+00AD"},
        {"\u2009", "a thin space, U+2009"},      {"\u200b", "a zero-width space, U+200B"},
        {"\u200c", "a non-joiner, U+200C"},      {"\u200d", "a joiner, U+200D"},
        {"\u200e", "a direction mark, U+200E"},  {"\u200f", "a direction mark, U+200F"},
        {"\u202f", "a narrow space, U+202F"},    {"\u2060", "a word joiner, U+2060"},
        {"\ufeff", "a byte-order mark, U+FEFF"},
    };
    for (int i = 0; i < COUNT_OF(known); i++)
        if (strstr(text, known[i][0])) return known[i][1];
    return NULL;
}

Phrase suggest(const char *wrong, const char *const *names)
{
    if (invisible_character(wrong))
        return phrase("it holds an invisible character (%s); type it anew", invisible_character(wrong));
    if (!*names) return phrase("there are none");
    const size_t length = strlen(wrong);
    const char *nearest = NULL;
    int least = (int)MIN(3, (length + 1) / 3) + 1;
    for (const char *const *name = names; *name; name++) {
        const size_t shared = MIN(length, strlen(*name));
        int distance = edit_distance(wrong, *name);
        if (shared >= 3 && strncmp(wrong, *name, shared) == 0) distance = MIN(distance, 1);
        if (distance < least) {
            least = distance;
            nearest = *name;
        }
    }
    if (nearest) return phrase("did you mean '%s'?", nearest);
    Phrase list = phrase("choose from %s", *names);
    while (*++names) list = phrase("%s, %s", list.text, *names);
    return list;
}

int index_of(const char *name, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (same_text(name, names[i])) return i;
    return -1;
}

int index_of_word(const char *word, const char *const *names)
{
    int index = index_of(word, names);
    for (int i = 0; index < 0 && names[i]; i++)
        if (same_word(word, names[i])) index = i;
    return index;
}

bool mentions(const char *text, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = text ? strstr(text, name) : NULL; at; at = strstr(at + 1, name)) {
        const bool starts_word = at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        if (starts_word && !(isalnum((unsigned char)at[length]) || at[length] == '_')) return true;
    }
    return false;
}
