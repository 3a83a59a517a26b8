/* Finds a CSV file's separator and header, and reads the numbers below it. */
#include "study/sheet.h"
#include "base/basics.h"
#include "base/text.h"
#include "expr/expression.h"
#include "study/csv_rows.h"

enum { ROWS_SEARCHED = 100 }; /* for the header */

/* With a decimal point or a decimal comma. */
static bool parse_number(const char *cell, double *value)
{
    static const char minus_sign[] = "\u2212";
    char text[LONGEST_CELL + 1];
    const bool has_minus_sign = strncmp(cell, minus_sign, strlen(minus_sign)) == 0;
    if (has_minus_sign) cell += strlen(minus_sign);
    if (!*cell || cell[strspn(cell, "0123456789+-.,eE")]) return false;
    memcpy(text, cell, strlen(cell) + 1);
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    char *end = NULL;
    *value = (has_minus_sign ? -1 : 1) * read_number(text, &end) + 0.0; /* the sum turns -0 into 0 */
    return end > text && !*end && isfinite(*value);
}

typedef struct {
    Phrase name, units;
} Heading;

/* Whether the bracket with which the text begins is closed by its last character, and not before. */
static bool closes_at_end(const char *text)
{
    int depth = 0;
    do {
        depth += (*text == '[' || *text == '(') - (*text == ']' || *text == ')');
        text++;
    } while (depth && *text);
    return !depth && !*text;
}

/* Takes "m3 [kg]" and "m3 (kg)" apart.  NumPy puts a # before its header, and pandas calls an index that has
 * been saved twice "Unnamed: 0". */
static Heading heading_of(const char *cell)
{
    cell += strspn(cell, "# ");
    if (strncmp(cell, "Unnamed: ", strlen("Unnamed: ")) == 0) cell = "";
    const int length = (int)strlen(cell);
    int opening = (int)strcspn(cell, "[(");
    if (!opening || opening == length || !closes_at_end(cell + opening))
        return (Heading){.name = phrase("%s", cell)};
    const Phrase units = phrase("%.*s", length - opening - 2, cell + opening + 1);
    while (cell[opening - 1] == ' ') opening--;
    return (Heading){.name = phrase("%.*s", opening, cell), .units = units};
}

/* ---- The header is the row with the most names among those that have no number and stand above numbers. ----
 */

typedef struct {
    char separator;
    int line, names, known;
} Header;

typedef struct {
    const SheetRequest *request;
    Header best, above; /* `above` has no line just after a row with numbers */
    int rows;
} HeaderSearch;

static bool look_for_header(void *context, const CsvRow *row)
{
    HeaderSearch *search = context;
    bool has_number = false;
    Header here = {.separator = search->above.separator, .line = row->line};
    for (int i = 0; i < row->count; i++) {
        has_number |= parse_number(row->cells[i], &(double){0});
        const Phrase name = heading_of(row->cells[i]).name;
        if (!is_identifier(name.text)) continue;
        here.names++;
        here.known += search->request->is_known(search->request->context, name.text);
    }
    if (has_number && search->above.line && (!search->best.line || search->above.names > search->best.names))
        search->best = search->above;
    if (has_number)
        search->above = (Header){.separator = here.separator};
    else if (here.known || !search->above.known)
        search->above = here;
    return ++search->rows < ROWS_SEARCHED;
}

/* The comma comes late, since 1,5 alone in a row is one number. */
static bool find_header(const SheetRequest *request, Header *header, Error *error)
{
    const char *path = request->path;
    HeaderSearch search = {.request = request};
    for (const char *separator = ";\t,| "; *separator; separator++) {
        if (*separator == ' ' && search.best.names) break; /* any title would pass for names */
        search.above = (Header){.separator = *separator};
        search.rows = 0;
        if (!csv_each_row(path, *separator, look_for_header, &search, error)) return false;
    }
    *header = search.best;
    return header->line ||
           REFUSE(error, "%s:1: %s; the file needs a row of names, and below it a row of numbers for each case",
                  path, search.rows ? "no row of names stands above a row of numbers" : "it is empty");
}

/* ---- The rows below it ---- */

typedef struct {
    int line;
    Phrase text;
} Sighting;

typedef struct {
    Sheet *sheet;
    const SheetRequest *request;
    const char *path;
    const char *const *wanted;
    Header header;
    Arena *arena;
    Error *error;
    bool failed;
    bool follows_names;     /* above the header: the row before named a column that could be meant */
    int cells;              /* of the header */
    int place[MAX_COLUMNS]; /* of each column among them */
    bool is_named[MAX_CELLS];
    int64_t room, rows;     /* the first pass has no room, and only counts and checks */
    Sighting point, comma;  /* the first cell with each */
    bool has_decimal_comma; /* one that cannot be separating thousands */
} Reading;

#define REFUSE_ROW(format, ...) REFUSE(reading->error, "%s:%d: " format, reading->path, row->line, __VA_ARGS__)

static bool add_column(Reading *reading, const CsvRow *row, int place)
{
    Sheet *sheet = reading->sheet;
    const Heading heading = heading_of(row->cells[place]);
    if (!is_identifier(heading.name.text))
        return REFUSE_ROW(
            "'%.70s' cannot name a column; use a letter, then letters, digits or '_', or choose the "
            "others with `columns`",
            heading.name.text);
    if (sheet->columns == MAX_COLUMNS) return REFUSE_ROW("too many columns; the limit is %d", MAX_COLUMNS);
    sheet->names[sheet->columns] = arena_copy(reading->arena, heading.name.text, strlen(heading.name.text));
    if (*heading.units.text)
        sheet->units[sheet->columns] =
            arena_copy(reading->arena, heading.units.text, strlen(heading.units.text));
    reading->place[sheet->columns++] = place;
    return !reading->arena->failed || OUT_OF_MEMORY(reading->error);
}

static bool read_header(Reading *reading, const CsvRow *row)
{
    const char *names[MAX_CELLS + 1] = {0};
    reading->cells = row->count;
    for (int i = 0; i < row->count; i++) {
        const Phrase name = heading_of(row->cells[i]).name;
        reading->is_named[i] = *name.text;
        if (reading->is_named[i] && index_of(name.text, names) >= 0)
            return REFUSE_ROW("two columns are called '%s'; rename one of them", name.text);
        names[i] = arena_copy(reading->arena, name.text, strlen(name.text));
        if (!names[i]) return OUT_OF_MEMORY(reading->error);
        if (!reading->wanted && reading->is_named[i] && !add_column(reading, row, i)) return false;
    }
    for (const char *const *name = reading->wanted; name && *name; name++) {
        const int place = index_of_word(*name, names);
        if (place < 0) return REFUSE_ROW("there is no column '%.60s'; %s", *name, suggest(*name, names).text);
        if (!add_column(reading, row, place)) return false;
        reading->sheet->names[reading->sheet->columns - 1] = *name;
    }
    return reading->sheet->columns || REFUSE_ROW("%s", "no column has a name");
}

/* As in 1,250. */
static bool may_separate_thousands(const char *cell, const char *comma)
{
    cell += strspn(cell, "+-");
    return *cell != '0' && comma > cell && comma - cell <= 3 && strspn(comma + 1, "0123456789") == 3 &&
           !comma[4];
}

static void note_marks(Reading *reading, const CsvRow *row, const char *cell)
{
    const char *comma = strchr(cell, ',');
    Sighting *sighting = comma ? &reading->comma : strchr(cell, '.') ? &reading->point : NULL;
    if (sighting && !sighting->line) *sighting = (Sighting){.line = row->line, .text = phrase("%s", cell)};
    reading->has_decimal_comma |= comma && !may_separate_thousands(cell, comma);
}

static bool check_unnamed_cells(Reading *reading, const CsvRow *row)
{
    if (row->count > reading->cells)
        return REFUSE_ROW("the row has %d cells, and the header %d%s", row->count, reading->cells,
                          reading->header.separator == ',' ? " (is there a decimal comma?)" : "");
    bool is_index = true;
    for (int i = 0; !reading->wanted && i < row->count; i++) {
        is_index &= !reading->is_named[i];
        if (reading->is_named[i] || !*row->cells[i]) continue;
        if (!is_index)
            return REFUSE_ROW("'%.60s' stands in column %d, which has no name", row->cells[i], i + 1);
        double value = 0;
        if (!reading->sheet->line_of_unnamed && parse_number(row->cells[i], &value) && value != floor(value))
            reading->sheet->line_of_unnamed = row->line;
    }
    return true;
}

static bool read_numbers(Reading *reading, const CsvRow *row)
{
    Sheet *sheet = reading->sheet;
    if (!check_unnamed_cells(reading, row)) return false;
    if (reading->rows == MAX_AXIS_VALUES || (double)(reading->rows + 1) * sheet->columns > MAX_SHEET_NUMBERS)
        return REFUSE_ROW("%s", "the file is too long; the limit is 10^7 rows, and 2 x 10^7 numbers in all");
    for (int column = 0; column < sheet->columns; column++) {
        const int place = reading->place[column];
        const char *cell = place < row->count ? row->cells[place] : "";
        double value = 0;
        if (!*cell)
            return REFUSE_ROW("the row has no value for %s%s", sheet->names[column],
                              place < row->count ? "" : ", as it is too short");
        if (!parse_number(cell, &value))
            return REFUSE_ROW("%s is '%.60s', which is no number%s", sheet->names[column], cell,
                              reading->rows || reading->wanted ? ""
                                                               : "; `columns` can leave out a column of text");
        if (reading->rows < reading->room) sheet->values[column][reading->rows] = value;
        note_marks(reading, row, cell);
    }
    if (row->width < reading->cells) /* which of its cells is missing cannot be told */
        return REFUSE_ROW("the row is too short: it has %d cells, and the header %d", row->width,
                          reading->cells);
    reading->rows++;
    return true;
}

static bool check_title(Reading *reading, const CsvRow *row)
{
    int numbers = 0;
    bool has_name = false;
    for (int i = 0; i < row->count; i++) {
        const Phrase name = heading_of(row->cells[i]).name;
        numbers += parse_number(row->cells[i], &(double){0});
        has_name |=
            is_identifier(name.text) && reading->request->is_known(reading->request->context, name.text);
    }
    const bool is_a_case = numbers == row->count || (numbers && reading->follows_names);
    reading->follows_names = has_name && !numbers;
    return !is_a_case ||
           REFUSE_ROW("these numbers stand above the names, which are in line %d; keep one table in the file",
                      reading->header.line);
}

static bool read_row(void *context, const CsvRow *row)
{
    Reading *reading = context;
    if (row->line > reading->header.line)
        reading->failed = !read_numbers(reading, row);
    else if (!reading->room)
        reading->failed =
            !(row->line < reading->header.line ? check_title(reading, row) : read_header(reading, row));
    return !reading->failed;
}

static bool check_decimal_marks(const Reading *reading)
{
    const Sighting *comma = &reading->comma;
    const Sighting *point = &reading->point;
    if (comma->line && point->line)
        return REFUSE(reading->error,
                      "%s:%d: '%s' has a comma, and '%s' in line %d a point; write all numbers one way, with "
                      "nothing between the thousands",
                      reading->path, comma->line, comma->text.text, point->text.text, point->line);
    const bool has_semicolons = reading->header.separator == ';' && reading->cells > 1;
    return !comma->line || reading->has_decimal_comma || has_semicolons ||
           REFUSE(reading->error,
                  "%s:%d: the comma in '%s' may mark decimals or thousands; write decimal points, with nothing "
                  "between the thousands",
                  reading->path, comma->line, comma->text.text);
}

static bool read_rows(Reading *reading)
{
    reading->rows = 0;
    return csv_each_row(reading->path, reading->header.separator, read_row, reading, reading->error) &&
           !reading->failed;
}

bool sheet_read(Sheet *sheet, const SheetRequest *request, Arena *arena, Error *error)
{
    const char *path = request->path;
    *sheet = (Sheet){0};
    Reading reading = {.sheet = sheet,
                       .request = request,
                       .path = path,
                       .wanted = request->wanted,
                       .arena = arena,
                       .error = error};
    if (!find_header(request, &reading.header, error) || !read_rows(&reading) || !check_decimal_marks(&reading))
        return false;
    sheet->header_line = reading.header.line;
    sheet->rows = reading.rows;
    reading.room = reading.rows;
    for (int column = 0; column < sheet->columns; column++)
        sheet->values[column] = TAKE(arena, double, sheet->rows);
    if (arena->failed) return OUT_OF_MEMORY(error);
    return read_rows(&reading) && ((reading.rows && reading.rows == sheet->rows) ||
                                   REFUSE(error, "%s changed while it was read", path));
}
