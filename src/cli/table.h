/* Tables on standard output. Every row gives the same columns in the same order, each with its
   heading. CSV has full precision and is printed as it comes. The other formats are for reading:
   they round, and leave out a column that is empty throughout. */
#ifndef CSW_TABLE_H
#define CSW_TABLE_H

#include "cli/escape.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    double per_nat;
} csw_units;

#define CSW_NATS ((csw_units){"nats", 1})

typedef struct csw_table csw_table;

csw_table *csw_table_create(csw_format format, csw_units units);
/* Prints whatever is left, and frees the table. */
void csw_table_finish(csw_table *table);
bool csw_table_is_csv(const csw_table *table);

void csw_table_text(csw_table *table, const char *heading, const char *text);
/* Text that is a number, or empty. */
void csw_table_digits(csw_table *table, const char *heading, const char *text);
/* With `decimals` below 0, as many as it needs. NaN is missing. */
void csw_table_number(csw_table *table, const char *heading, double value, int decimals);
/* Converted to the table's units, whose name follows the heading in CSV. */
void csw_table_nats(csw_table *table, const char *heading, double nats, int decimals);
void csw_table_end_row(csw_table *table);
/* Ends a row that only gave the headings, so that a CSV without rows still has them. */
void csw_table_drop_row(csw_table *table);

/* A line below the table, unless it is there already. CSV has none. */
void csw_table_note(csw_table *table, const char *format, ...) CSW_PRINTF(2, 3);

#endif
