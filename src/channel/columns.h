/* Finds named columns in a table, below any title. */
#ifndef CSW_COLUMNS_H
#define CSW_COLUMNS_H

#include "channel/csv.h"

/* Fills column[count] from names[count], and gives the first row of data. Every row from there on,
   comments aside, fits the header. With no header the columns are V1, V2 and so on, and the last
   name must be a column of numbers. */
csw_status csw_columns_find(const csw_csv *csv, const char *const *names, int count, int *column,
                            const csw_csv_row **data, csw_error *error);

#endif
