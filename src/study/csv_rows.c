/* Feeds a file to libcsv, and counts its lines. */
#include "study/csv_rows.h"
#include "base/basics.h"

#ifndef PENDSWEEP_CSV
bool csv_each_row(const char *path, char separator, bool (*visit)(void *context, const CsvRow *row),
                  void *context, Error *error)
{
    (void)separator;
    (void)visit;
    (void)context;
    return REFUSE(
        error,
        "%s cannot be read, as this pendsweep was built without libcsv; install that (libcsv-dev) and "
        "build again, or give the cases as a `table`",
        path);
}
#else
#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LONGEST_OPEN_CELL = 1 << 20 };

typedef struct {
    bool (*visit)(void *context, const CsvRow *row);
    void *context;
    char separator;
    bool follows_return, is_over, is_too_wide;
    CsvRow row;
    char bytes[1 << 14];
} Splitter;

static int count_breaks(const char *text, size_t length)
{
    int breaks = 0;
    for (size_t i = 0; i < length; i++) breaks += text[i] == '\n';
    return breaks;
}

/* libcsv trims only what stands outside quotes, and knows no no-break space. */
static void trim(const char **text, size_t *length)
{
    static const char *const blanks[] = {" ", "\t", "\u00a0"};
    for (int i = 0; i < COUNT_OF(blanks); i++) {
        const size_t size = strlen(blanks[i]);
        const bool leads = *length >= size && memcmp(*text, blanks[i], size) == 0;
        if (!leads && (*length < size || memcmp(*text + *length - size, blanks[i], size) != 0)) continue;
        *text += leads ? size : 0;
        *length -= size;
        i = -1;
    }
}

/* Between blanks, "k [N m-1]" is one cell. */
static bool joins_units(CsvRow *row, const char *text, size_t length)
{
    char *last = row->cells[row->width - 1];
    const char *opening = strpbrk(last, "[(");
    const bool is_open = opening && !strpbrk(opening, "])");
    if (!is_open && *text != '[' && *text != '(') return false;
    const size_t used = strlen(last);
    snprintf(last + used, LONGEST_CELL + 1 - used, " %.*s", (int)length, text);
    return true;
}

static void end_cell(void *bytes, size_t length, void *context)
{
    Splitter *splitter = context;
    const char *text = length ? bytes : "";
    splitter->row.line += count_breaks(text, length);
    trim(&text, &length);
    const bool opens_comment =
        length == 1 && *text == '#' && !splitter->row.width; /* as before NumPy's header */
    if ((!length || opens_comment) && splitter->separator == ' ') return;
    if (splitter->separator == ' ' && splitter->row.width && joins_units(&splitter->row, text, length)) return;
    splitter->is_too_wide |= length && splitter->row.width == MAX_CELLS;
    if (splitter->row.width == MAX_CELLS) return;
    char *cell = splitter->row.cells[splitter->row.width++];
    const size_t kept = MIN(length, LONGEST_CELL);
    memcpy(cell, text, kept);
    cell[kept] = 0;
    if (kept < length) memset(cell + kept - 3, '.', 3);
    if (length) splitter->row.count = splitter->row.width;
}

static void end_row(int terminator, void *context)
{
    Splitter *splitter = context;
    const bool is_same_break = terminator == '\n' && splitter->follows_return && !splitter->row.width;
    splitter->follows_return = terminator == '\r';
    splitter->is_over |= splitter->is_too_wide;
    if (splitter->row.count && !splitter->is_over)
        splitter->is_over = !splitter->visit(splitter->context, &splitter->row);
    splitter->row.line += !is_same_break && !splitter->is_over;
    splitter->row.count = 0;
    splitter->row.width = 0;
}

static bool split_file(Splitter *splitter, struct csv_parser *parser, FILE *file, const char *path,
                       Error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *bytes = splitter->bytes;
    for (bool is_first = true; !splitter->is_over; is_first = false) {
        const size_t size = fread(splitter->bytes, 1, sizeof splitter->bytes, file);
        if (ferror(file)) return REFUSE(error, "cannot read %s: %s", path, strerror(errno));
        if (!size) break;
        if (memchr(bytes, 0, size))
            return REFUSE(error, "%s:%d: this is a workbook, UTF-16 or no text at all; save it as CSV in UTF-8",
                          path, splitter->row.line);
        const size_t mark = is_first && size >= 3 && memcmp(bytes, byte_order_mark, 3) == 0 ? 3 : 0;
        if (csv_parse(parser, bytes + mark, size - mark, end_cell, end_row, splitter) != size - mark)
            return OUT_OF_MEMORY(error);
        if (csv_get_buffer_size(parser) > LONGEST_OPEN_CELL)
            return REFUSE(error, "%s:%d: a cell goes on for over 1 MiB; is a quote left open?", path,
                          splitter->row.line);
    }
    const int last_line = splitter->row.line;
    csv_set_opts(parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
    if (!splitter->is_over && csv_fini(parser, end_cell, end_row, splitter))
        return REFUSE(error, "%s:%d: a quote is left open", path, last_line);
    return !splitter->is_too_wide || REFUSE(error, "%s:%d: the row is too long; the limit is %d cells", path,
                                            splitter->row.line, MAX_CELLS);
}

bool csv_each_row(const char *path, char separator, bool (*visit)(void *context, const CsvRow *row),
                  void *context, Error *error)
{
    struct stat about;
    if (!stat(path, &about) && !S_ISREG(about.st_mode))
        return REFUSE(error, "cannot read %s: it is not a regular file", path);
    FILE *file = fopen(path, "rb");
    if (!file) return REFUSE(error, "cannot read %s: %s", path, strerror(errno));
    Splitter *splitter = calloc(1, sizeof *splitter);
    struct csv_parser parser;
    bool read = (splitter && !csv_init(&parser, CSV_REPALL_NL)) || OUT_OF_MEMORY(error);
    if (read) {
        splitter->visit = visit;
        splitter->context = context;
        splitter->separator = separator;
        splitter->row.line = 1;
        csv_set_delim(&parser, (unsigned char)separator);
        csv_set_blk_size(&parser, 1 << 12);
        read = split_file(splitter, &parser, file, path, error);
        csv_free(&parser);
    }
    free(splitter);
    fclose(file);
    return read;
}
#endif
