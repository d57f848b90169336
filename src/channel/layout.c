#include "channel/layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Meant as a number, even if it will be refused as one: "1/3", "90%", "NaN". A row of these must
   never pass for a title, which would drop an input in silence. */
static bool numeric(const char *cell) {
    return *cell &&
           (csw_csv_missing(cell) || (strpbrk(cell, "0123456789") && !strchr("eE", *cell) &&
                                      !cell[strspn(cell, "0123456789+-.,eE/% ")]));
}

static bool whole(const char *cell) {
    const double value = csw_csv_value(cell);
    return value == floor(value);
}

static int cost_column(const csw_csv *csv, const csw_csv_row *row) {
    for (int j = 0; j < row->used; j++) {
        const char *cell = csw_csv_cell(csv, row, j);
        if (strcasecmp(cell, "cost") == 0 || strcasecmp(cell, "costs") == 0)
            return j;
    }
    return -1;
}

/* Whether the row numbers the outputs from 0 or 1, up to 2 or more, which no probability is. */
static bool counts_outputs(const csw_csv *csv, const csw_csv_row *row) {
    const int from = !numeric(csw_csv_cell(csv, row, 0));
    const double start = csw_csv_value(csw_csv_cell(csv, row, from));
    for (int j = from; j < row->used; j++)
        if (csw_csv_value(csw_csv_cell(csv, row, j)) != start + j - from)
            return false;
    return (start == 0 || start == 1) && start + row->used - from > 2;
}

static bool holds_data(const csw_csv *csv, const csw_csv_row *row, int width) {
    int numbers = 0, fractions = 0;
    for (int j = 0; j < row->used; j++) {
        const char *cell = csw_csv_cell(csv, row, j);
        numbers += numeric(cell);
        fractions += numeric(cell) && !whole(cell);
    }
    if (row->comment || cost_column(csv, row) >= 0)
        return false;
    if (fractions && row->used == width)
        return true;
    return 2 * numbers >= row->used && *csw_csv_cell(csv, row, 0) && !counts_outputs(csv, row);
}

/* Under a header, a first column of whole numbers names the inputs if the rest can stand alone. */
static bool numbers_inputs(const csw_layout *layout, const csw_csv *csv) {
    bool all_zero = true;
    for (const csw_csv_row *row = layout->row; row < layout->row + layout->rows; row++) {
        double rest = 0;
        for (int j = 1; j < layout->width; j++)
            rest += j == layout->cost_column ? 0 : csw_csv_value(csw_csv_cell(csv, row, j));
        if (!whole(csw_csv_cell(csv, row, 0)) || rest < 0.5)
            return false;
        all_zero &= csw_csv_value(csw_csv_cell(csv, row, 0)) == 0;
    }
    return !all_zero;
}

static void read_header(csw_layout *layout, const csw_csv *csv, const csw_csv_row *header) {
    const int shift = layout->width - header->used; /* R leaves out the corner */
    const int cost = cost_column(csv, header);
    layout->cost_column = cost < 0 ? -1 : cost + shift;
    layout->named |=
        layout->cost_column != 0 && (!*csw_csv_cell(csv, header, 0) || numbers_inputs(layout, csv));
}

/* Whether it reads "0,1" after any name: a row of a matrix, or a header that numbers two outputs.
 */
static bool reads_zero_one(const csw_csv *csv, const csw_csv_row *row, bool named) {
    return row->used == named + 2 && strcmp(csw_csv_cell(csv, row, named), "0") == 0 &&
           strcmp(csw_csv_cell(csv, row, named + 1), "1") == 0;
}

csw_status csw_layout_find(csw_layout *layout, const csw_csv *csv, csw_error *error) {
    const csw_csv_row *row = csv->row, *end = row + csv->rows, *header = NULL;
    while (end > row + 1 && end[-1].comment)
        end--;
    const int width = end[-1].used;
    /* Below a header, a row that counts may be a name, probabilities and a cost. */
    for (; row < end && !holds_data(csv, row, width); row++) {
        if (header && cost_column(csv, header) >= 0 && !row->comment && counts_outputs(csv, row))
            break;
        if (row->used > 1 && (row->used == width || row->used == width - 1))
            header = row;
    }
    if (row == end)
        return CSW_FAIL(
            error, CSW_BAD_INPUT,
            "%s has no row of probabilities that one of tab, semicolon, comma or space separates",
            csv->path);
    /* "x,0,1" above "0,0.9,0.1" */
    if (!header && end - row > 1 && reads_zero_one(csv, row, true) &&
        !numeric(csw_csv_cell(csv, row, 0)) && numeric(csw_csv_cell(csv, end - 1, 0)))
        header = row++;

    *layout = (csw_layout){
        .row = CSW_NEW(csv->arena, csw_csv_row, end - row), .width = width, .cost_column = -1};
    int names = 0;
    for (; row < end; row++) {
        if (row->comment)
            continue;
        if (row->used != width)
            return CSW_CSV_REJECT(error, csv, row->line,
                                  "this row has %d cells, but the last row (line %d) has %d",
                                  row->used, end[-1].line, width);
        names += !numeric(csw_csv_cell(csv, row, 0));
        layout->row[layout->rows++] = *row;
    }
    layout->named = 2 * names > layout->rows;
    if (header)
        read_header(layout, csv, header);
    else if (layout->rows > 2 && reads_zero_one(csv, layout->row, layout->named))
        return CSW_CSV_REJECT(error, csv, layout->row->line,
                              "'0,1' may be a header or the first input: delete a header, or put "
                              "one such as 'y0,y1' above an input");
    return CSW_OK;
}
