/* How one field of a C struct appears in the result file. */
#ifndef CSW_COLUMN_H
#define CSW_COLUMN_H

#include "plan/plan.h"

typedef enum {
    CSW_CELL_REAL,
    CSW_CELL_INT,
    CSW_CELL_LONG,
    CSW_CELL_ARRAY, /* of doubles */
    /* The rest are fixed-length strings in the file. */
    CSW_CELL_ID,
    CSW_CELL_STATUS,
    CSW_CELL_FLAGS,
    CSW_CELL_CHARS, /* an array of char */
    CSW_CELL_TEXT   /* a pointer; the file makes room for the longest */
} csw_cell_kind;

/* What sets the length of an array. */
typedef enum { CSW_BY_NOTHING, CSW_BY_DIMENSION, CSW_BY_POINT, CSW_BY_GROWTH } csw_extent;

typedef struct {
    const char *path;
    csw_cell_kind kind;
    size_t offset, size; /* of the field */
    const char *units, *description;
    csw_extent extent;
    int inner; /* an array's second dimension, or 0 */
} csw_column;

typedef struct {
    const csw_column *columns;
    int count;
    size_t row_size;
} csw_layout;

enum { CSW_LONGEST_CELL = 256 }; /* of any kind but an array or text */

/* The bytes of one cell. An array's are those that a job of this shape uses; text has none. */
size_t csw_column_bytes(const csw_column *column, csw_shape shape);

/* Between a row's struct and a cell of `bytes`. Decoding is false for an impossible value, and
   copies text into the arena. */
void csw_column_encode(const csw_column *column, const void *row, void *cell, size_t bytes);
bool csw_column_decode(const csw_column *column, void *row, const void *cell, size_t bytes,
                       csw_arena *arena);

/* Mixes a row's value into a checksum. Not for arrays. */
uint64_t csw_column_hash(const csw_column *column, const void *row, uint64_t sum);

#endif
