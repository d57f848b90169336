/* Tables of text, as spreadsheets, R, numpy and MATLAB save them. */
#ifndef CSW_CSV_H
#define CSW_CSV_H

#include "base/config.h"

typedef struct {
    int line;
    int first;    /* its place in the table's cells */
    int count;    /* of cells */
    int used;     /* the count without empty cells at the end */
    bool comment; /* it opened with "# ", which is left out of its first cell */
} csw_csv_row;

/* What csw_csv_number has met of a decimal mark. */
typedef struct {
    int line;     /* the first; 0 for none */
    bool decimal; /* once where it cannot separate thousands */
} csw_csv_mark;

typedef struct {
    csw_arena *arena; /* freed with the table */
    const char *path;
    char separator; /* a space stands for any run of spaces and tabs */
    csw_csv_row *row;
    int rows; /* at least 1; empty rows are left out */
    const char **cells;
    int margin; /* columns on the left that are empty throughout, and left out */
    csw_csv_mark point, comma;
    bool saw_whole; /* a number with neither mark */
} csw_csv;

/* Passes the table that "channel.file" names to `use`, then refuses it if the numbers that were
   read have an ambiguous decimal mark. A failure blames the line of that key. */
csw_status csw_csv_read(const csw_config *config,
                        csw_status (*use)(csw_csv *csv, void *context, csw_error *error),
                        void *context, csw_error *error);

/* Without its quotes and outer blanks; "" past the row's end. */
const char *csw_csv_cell(const csw_csv *csv, const csw_csv_row *row, int column);
/* The number in a cell, with a decimal point or comma. */
csw_status csw_csv_number(csw_csv *csv, const csw_csv_row *row, int column, double *value,
                          csw_error *error);
/* The same for a guess at the layout: NaN for anything else. */
double csw_csv_value(const char *cell);
/* Whether a cell is empty, or spells "missing" as R, numpy, pandas, MATLAB or Excel do. */
bool csw_csv_missing(const char *cell);

/* Bad input, with the file and the line before the message. */
#define CSW_CSV_REJECT(error, csv, at_line, ...)                                                   \
    (csw_error_set(error, 0, __VA_ARGS__),                                                         \
     CSW_FAIL(error, CSW_BAD_INPUT, "%s:%d: %s", (csv)->path, at_line, (error)->message))

#endif
