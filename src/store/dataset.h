/* One column as an HDF5 dataset: fixed in shape, contiguous, and a row to each cell. Whatever
   returns false or NULL has failed, and errno is set if the system was the cause. */
#ifndef CSW_DATASET_H
#define CSW_DATASET_H

#include "store/column.h"

#include <hdf5.h>

/* Starts as all zeros. */
typedef struct {
    const csw_column *column;
    hid_t set, type, space;
    int rank, rows;
    hsize_t dims[3];
    size_t bytes; /* of a cell */
    char *window; /* the rows that were read last */
    int first, count;
} csw_dataset;

/* Properties for every file that we open: no lock, no write cache, and checksums on the metadata.
 */
hid_t csw_file_access(void);

bool csw_attribute_write(hid_t object, const char *name, const char *text);
/* Text that fits, with its NUL, in `size` bytes. */
bool csw_attribute_read(hid_t object, const char *name, char *text, size_t size);

/* Each must be followed by csw_dataset_close, also after a failure. Opening checks the type and the
   shape against the column, and that the data lies within the file. */
bool csw_dataset_create(csw_dataset *dataset, hid_t file, const csw_column *column, int rows,
                        size_t bytes);
bool csw_dataset_open(csw_dataset *dataset, hid_t file, const csw_column *column);
bool csw_dataset_close(csw_dataset *dataset);

/* Reads ahead. The cell is valid until the next call. */
const void *csw_dataset_read(csw_dataset *dataset, int row);
bool csw_dataset_write(csw_dataset *dataset, int row, const void *cell);

/* Writes every row, from a function or from an array of structs. */
typedef bool csw_cell_maker(void *context, const csw_dataset *dataset, int row, void *cell);
bool csw_dataset_fill(csw_dataset *dataset, csw_cell_maker *make, void *context);
bool csw_dataset_store(csw_dataset *dataset, const void *rows, size_t row_size);

/* Why the last call failed. */
const char *csw_dataset_failure(void);

#endif
