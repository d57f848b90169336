#include "channel/csv.h"

#include "base/stats.h"
#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MEBIBYTES = 256, MOST_CELLS = 16000000, LONGEST_NUMBER = 400 };

typedef struct {
    char *at;
    int line;
    char separator;
} cursor;

static bool ends_line(char c) {
    return !c || c == '\n' || c == '\r';
}

static bool breaks_line(const char *at) {
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

static bool separates(const cursor *c, char next) {
    return next == c->separator || (c->separator == ' ' && next == '\t');
}

/* The length of a space, a no-break space, a byte-order mark or a tab that separates nothing. */
static int blank(const cursor *c, const char *at) {
    if (*at == ' ' || (*at == '\t' && c->separator != '\t'))
        return 1;
    if (at[0] == '\xc2' && at[1] == '\xa0')
        return 2;
    return at[0] == '\xef' && at[1] == '\xbb' && at[2] == '\xbf' ? 3 : 0;
}

static void skip_blanks(cursor *c) {
    while (blank(c, c->at))
        c->at += blank(c, c->at);
}

/* A cell's text, in which a quoted cell still has its inner quotes doubled. */
typedef struct {
    const char *start, *end;
    bool quoted, last;
} span;

/* Moves past a cell and what ends it. False where a quote is left open or text follows it. */
static bool scan_cell(cursor *c, bool comment, span *cell) {
    skip_blanks(c);
    *cell = (span){.start = c->at, .end = c->at, .quoted = *c->at == '"' && !comment};
    if (cell->quoted) {
        for (cell->start = ++c->at; *c->at && (*c->at != '"' || c->at[1] == '"'); c->at++) {
            c->line += breaks_line(c->at);
            c->at += *c->at == '"';
        }
        if (!*c->at)
            return false;
        cell->end = c->at++;
    }
    while (!cell->quoted && !ends_line(*c->at) && !separates(c, *c->at)) {
        const int length = blank(c, c->at);
        c->at += length ? length : 1;
        cell->end = length ? cell->end : c->at;
    }
    const bool spaced = c->separator == ' ' && separates(c, *c->at);
    skip_blanks(c);
    cell->last = ends_line(*c->at);
    if (!cell->last && *c->at != c->separator)
        return spaced;
    c->at += c->at[0] == '\r' && c->at[1] == '\n';
    c->at += *c->at != '\0';
    c->line += cell->last;
    return true;
}

/* "#1" and "#N/A" are cells, not comments. */
static bool scan_comment_mark(cursor *c) {
    skip_blanks(c);
    const size_t length = strspn(c->at, "#");
    if (!length || (c->at[length] != ' ' && !ends_line(c->at[length])))
        return false;
    c->at += length;
    return true;
}

/* Whether it splits most of the later rows among the first ones: a title may hold anything. */
static bool splits_rows(cursor c) {
    enum { ROWS = 200 };
    bool split[ROWS];
    int rows = 0, votes = 0;
    for (bool sound = true; *c.at && rows < ROWS;) {
        const bool comment = scan_comment_mark(&c);
        bool filled = false;
        int count = 0;
        for (span cell = {0}; !cell.last && (sound = scan_cell(&c, comment, &cell)); count++)
            filled |= cell.end > cell.start;
        if (!sound)
            c.at += strcspn(c.at, "\r\n");
        if (!sound || (filled && !comment))
            split[rows++] = count + !sound > 1;
    }
    for (int i = rows / 2; i < rows; i++)
        votes += split[i] ? 1 : -1;
    return votes >= 0;
}

/* Commas come late, since beside another separator they are decimal marks. */
static char find_separator(char *text) {
    for (const char *separator = "\t;, "; *separator; separator++)
        if (splits_rows((cursor){.at = text, .separator = *separator}))
            return *separator;
    return ',';
}

/* Copies a cell to `out`, and returns the end of the copy. */
static char *unquote(const span *cell, char *out) {
    for (const char *at = cell->start; at < cell->end; at += cell->quoted && *at == '"' ? 2 : 1)
        *out++ = *at;
    while (cell->quoted && out[-1] == ' ')
        out--;
    *out = '\0';
    return out + 1;
}

static csw_status split(csw_csv *csv, char *text, size_t size, csw_error *error) {
    cursor c = {.at = text, .line = 1, .separator = find_separator(text)};
    char *out = CSW_NEW(csv->arena, char, size + 3) + 1; /* unquote looks back one byte */
    int cells = 0;
    csv->separator = c.separator;
    csv->margin = INT_MAX;
    while (*c.at) {
        csw_csv_row row = {.line = c.line, .first = cells, .comment = scan_comment_mark(&c)};
        for (span cell = {0}; !cell.last; row.count++) {
            const int line = c.line;
            if (!scan_cell(&c, row.comment, &cell))
                return CSW_CSV_REJECT(error, csv, line,
                                      "the quote that opens cell %d is not closed at its end",
                                      row.count + 1);
            if (cells == MOST_CELLS)
                return CSW_CSV_REJECT(error, csv, line, "the file has more than %d cells",
                                      MOST_CELLS);
            const char *copy = out;
            out = unquote(&cell, out);
            csv->cells = csw_make_room(csv->cells, cells, sizeof *csv->cells);
            csv->cells[cells++] = copy + strspn(copy, " ");
            if (*copy) {
                row.used = row.count + 1;
                csv->margin = csw_min(csv->margin, row.count);
            }
        }
        if (row.used) {
            csv->row = csw_make_room(csv->row, csv->rows, sizeof row);
            csv->row[csv->rows++] = row;
        }
    }
    for (int i = 0; i < csv->rows; i++) {
        csv->row[i].count -= csv->margin;
        csv->row[i].used -= csv->margin;
    }
    return csv->rows ? CSW_OK : CSW_FAIL(error, CSW_BAD_INPUT, "%s is empty", csv->path);
}

static csw_status load(csw_csv *csv, csw_error *error) {
    size_t size;
    char *bytes = csw_file_load(csv->arena, csv->path, (size_t)MOST_MEBIBYTES << 20, &size);
    if (!bytes && errno == EFBIG)
        return CSW_FAIL(error, CSW_BAD_INPUT, "%s is larger than %d MiB", csv->path,
                        MOST_MEBIBYTES);
    if (!bytes)
        return CSW_FAIL(error, CSW_BAD_INPUT, "cannot read %s: %s", csv->path, strerror(errno));

    char *text = CSW_NEW(csv->arena, char, size + 1), *end = text;
    size_t left = size, room = size;
    iconv_t decoder = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)decoder == -1)
        return CSW_FAIL(error, CSW_FAILED, "cannot decode %s: %s", csv->path, strerror(errno));
    iconv(decoder, &bytes, &left, &end, &room); /* stops at the first byte that is not text */
    iconv_close(decoder);
    if (strlen(text) == size)
        return split(csv, text, size, error);
    int line = 1;
    for (; *text; text++)
        line += breaks_line(text);
    return CSW_CSV_REJECT(error, csv, line,
                          "this is not UTF-8 text: save it as \"CSV UTF-8\", not as UTF-16, in a "
                          "Windows code page or as a workbook");
}

/* "1,234" is read as a decimal only where nothing suggests a thousand. */
static csw_status check_marks(const csw_csv *csv, csw_error *error) {
    if (csv->point.line && csv->comma.line)
        return CSW_CSV_REJECT(error, csv, csv->comma.line,
                              "a number has a comma, but one on line %d has a point: use one "
                              "decimal mark, and no thousands separator",
                              csv->point.line);
    const csw_csv_mark *foreign = csv->separator == ';' ? &csv->point : &csv->comma;
    if (foreign->line && !foreign->decimal && csv->saw_whole)
        return CSW_CSV_REJECT(error, csv, foreign->line,
                              "the %s in a number may mark decimals or thousands: save the "
                              "numbers with no thousands separator",
                              foreign == &csv->point ? "point" : "comma");
    return CSW_OK;
}

csw_status csw_csv_read(const csw_config *config,
                        csw_status (*use)(csw_csv *csv, void *context, csw_error *error),
                        void *context, csw_error *error) {
    csw_csv csv = {.arena = csw_arena_create(), .path = csw_config_text(config, "channel.file")};
    csw_status status = load(&csv, error);
    if (status == CSW_OK)
        status = use(&csv, context, error);
    if (status == CSW_OK)
        status = check_marks(&csv, error);
    if (status != CSW_OK && !error->line)
        error->line = csw_config_line(config, "channel.file");
    free(csv.row);
    free(csv.cells);
    csw_arena_free(csv.arena);
    return status;
}

const char *csw_csv_cell(const csw_csv *csv, const csw_csv_row *row, int column) {
    return column < row->used ? csv->cells[row->first + csv->margin + column] : "";
}

double csw_csv_value(const char *cell) {
    char text[LONGEST_NUMBER];
    const size_t length = strnlen(cell, sizeof text);
    if (length == sizeof text)
        return NAN;
    memcpy(text, cell, length + 1);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    double value;
    return csw_number_parse(text, &value) ? value : NAN;
}

csw_status csw_csv_number(csw_csv *csv, const csw_csv_row *row, int column, double *value,
                          csw_error *error) {
    const char *cell = csw_csv_cell(csv, row, column);
    *value = csw_csv_value(cell);
    if (isnan(*value))
        return CSW_CSV_REJECT(error, csv, row->line,
                              "column %d holds '%.60s', which is not a finite decimal number",
                              csv->margin + column + 1, cell);
    const char *digits = cell + strspn(cell, "+-"), *at = strpbrk(digits, ".,");
    if (!at) {
        csv->saw_whole = true;
        return CSW_OK;
    }
    csw_csv_mark *mark = *at == '.' ? &csv->point : &csv->comma;
    mark->line = mark->line ? mark->line : row->line;
    if (at == digits || at > digits + 3 || *digits == '0' || strlen(at) != 4 || strpbrk(at, "eE"))
        mark->decimal = true;
    return CSW_OK;
}

bool csw_csv_missing(const char *cell) {
    /* Not in any letter case: "Na" may be a label. */
    static const char *const spellings[] = {"",     "NA",   "na",        "NaN",
                                            "nan",  "NAN",  "N/A",       "n/a",
                                            "#N/A", "<NA>", "<missing>", "<undefined>"};
    for (int i = 0; i < CSW_LENGTH(spellings); i++)
        if (*cell == *spellings[i] && strcmp(cell, spellings[i]) == 0)
            return true;
    return false;
}
