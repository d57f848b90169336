#include "channel/columns.h"

#include "base/stats.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HEADER_ROWS = 100, ABSENT = -1, TWICE = -2 };

/* The exact spelling wins over another letter case. */
static int find_name(const csw_csv *csv, const csw_csv_row *row, const char *name) {
    int found = ABSENT;
    for (int exact = 1; exact >= 0 && found == ABSENT; exact--) {
        for (int j = 0; j < row->used; j++) {
            const char *cell = csw_csv_cell(csv, row, j);
            cell += j == 0 && *cell == '#' && *name != '#';
            if ((exact ? strcmp : strcasecmp)(cell, name) == 0)
                found = found == ABSENT ? j : TWICE;
        }
    }
    return found;
}

/* The row with most of the names. Failing any, the first that is as wide as the data. */
static const csw_csv_row *find_header(const csw_csv *csv, const char *const *names, int count) {
    const csw_csv_row *best = csv->row, *end = csv->row + csw_min(csv->rows, HEADER_ROWS);
    int best_score = 0;
    for (const csw_csv_row *row = csv->row; row < end; row++) {
        int score = row->used >= end[-1].used - 1 && row->used > 1 && !row->comment;
        for (int k = 0; k < count; k++)
            score += 2 * (find_name(csv, row, names[k]) != ABSENT);
        /* Of several lines of comment, the header is the last. */
        if (score > best_score || (score == best_score && best->comment && row == best + 1))
            best = row;
        best_score = csw_max(score, best_score);
    }
    return best;
}

/* The column that "V3" stands for. */
static int numbered(const char *name) {
    const size_t digits = *name == 'V' || *name == 'v' ? strspn(name + 1, "0123456789") : 0;
    return digits && digits < 8 && !name[digits + 1] ? (int)strtol(name + 1, NULL, 10) - 1 : ABSENT;
}

/* A row of numbers is data, even if it holds the names "1" and "2", unless it is the 0, 1, 2 with
   which pandas heads a table. */
static bool is_data(const csw_csv *csv, const csw_csv_row *row) {
    bool counts = row == csv->row;
    for (int j = 0; j < row->used; j++) {
        const double value = csw_csv_value(csw_csv_cell(csv, row, j));
        if (isnan(value))
            return false;
        counts &= value == j;
    }
    return !counts;
}

static csw_status reject_name(const csw_csv *csv, const csw_csv_row *header, const char *name,
                              csw_error *error) {
    csw_nearest nearest = {.typed = name};
    for (int j = 0; j < header->used; j++) {
        const char *cell = csw_csv_cell(csv, header, j);
        if (*cell)
            csw_nearest_offer(&nearest, cell);
    }
    if (is_data(csv, header))
        return CSW_CSV_REJECT(error, csv, header->line,
                              "there is no column '%s': with no header, the columns are V1, V2 "
                              "and so on",
                              name);
    return CSW_CSV_REJECT(error, csv, header->line,
                          "the header has no column '%s'; the nearest is '%.60s'", name,
                          nearest.best);
}

static int compare_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* R's write.table puts a unique name before each row, and no cell for it in the header. */
static bool has_row_names(const csw_csv *csv, const csw_csv_row *header) {
    const char **names = CSW_NEW(csv->arena, const char *, csv->rows);
    int count = 0;
    bool overflows = false;
    for (const csw_csv_row *row = header + 1; row < csv->row + csv->rows; row++) {
        if (row->comment)
            continue;
        if (row->count != header->count + 1)
            return false;
        overflows |= row->used == row->count;
        names[count++] = csw_csv_cell(csv, row, 0);
    }
    qsort(names, count, sizeof *names, compare_text);
    for (int i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return false;
    return overflows;
}

/* A row of another width may have its cells under the wrong names. */
static csw_status check_widths(const csw_csv *csv, const csw_csv_row *model, int shift,
                               const csw_csv_row *row, csw_error *error) {
    for (; row < csv->row + csv->rows; row++)
        if (!row->comment && (row->count < model->used + shift || row->used > model->count + shift))
            return CSW_CSV_REJECT(
                error, csv, row->line, "this row has %d cells, but line %d has %d%s", row->count,
                model->line, model->count,
                row->count > model->count ? ": a cell that holds the separator needs quotes" : "");
    return CSW_OK;
}

static csw_status find_numbered(const csw_csv *csv, const char *const *names, int count,
                                int *column, const csw_csv_row **data, csw_error *error) {
    int widest = 0;
    for (int k = 0; k < count; k++) {
        column[k] = numbered(names[k]) - csv->margin;
        if (column[k] < 0)
            return CSW_FAIL(error, CSW_BAD_INPUT, "%s: the column %s is empty", csv->path,
                            names[k]);
        widest = column[k] > column[widest] ? k : widest;
    }
    for (*data = csv->row; *data < csv->row + csv->rows; ++*data) {
        const char *cell = csw_csv_cell(csv, *data, column[count - 1]);
        if (!(*data)->comment && (*data)->count > column[widest] && *cell &&
            (csw_csv_missing(cell) || !isnan(csw_csv_value(cell))))
            return check_widths(csv, *data, 0, *data, error);
    }
    return CSW_FAIL(error, CSW_BAD_INPUT, "%s has no row that reaches %s and has a number in %s",
                    csv->path, names[widest], names[count - 1]);
}

csw_status csw_columns_find(const csw_csv *csv, const char *const *names, int count, int *column,
                            const csw_csv_row **data, csw_error *error) {
    const csw_csv_row *header = find_header(csv, names, count);
    bool by_number = true;
    for (int k = 0; k < count; k++) {
        column[k] = find_name(csv, header, names[k]);
        by_number &= column[k] == ABSENT && numbered(names[k]) >= 0;
    }
    if (by_number)
        return find_numbered(csv, names, count, column, data, error);
    const int shift = has_row_names(csv, header);
    for (int k = 0; k < count; k++) {
        if (column[k] == ABSENT || is_data(csv, header))
            return reject_name(csv, header, names[k], error);
        if (column[k] == TWICE)
            return CSW_CSV_REJECT(error, csv, header->line, "two columns are named '%s'", names[k]);
        column[k] += shift;
    }
    *data = header + 1;
    return check_widths(csv, header, shift, *data, error);
}
