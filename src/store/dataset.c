#include "store/dataset.h"

#include "base/stats.h"
#include "store/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { READ_AHEAD = 64 << 10, WRITE_BLOCK = 1 << 20, MOST_CELL = 16 << 20 };

void csw_store_start(void) {
    /* HDF5's own clean-up crashes on a file that a full disk kept it from closing. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

hid_t csw_file_access(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Later formats mark a file as open for writing, which would shut readers out. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    H5Pset_file_locking(access, false, true);
    H5Pset_sieve_buf_size(access, 0);
    return access;
}

const char *csw_dataset_failure(void) {
    return errno ? strerror(errno) : "the HDF5 library reported an error";
}

/* The bytes are UTF-8, but Octave reads no string that is marked so. */
static hid_t string_type(size_t bytes) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, bytes);
    return type;
}

static hid_t cell_type(csw_cell_kind kind, size_t bytes) {
    return kind >= CSW_CELL_ID ? string_type(bytes)
                               : H5Tcopy(kind == CSW_CELL_INT    ? H5T_NATIVE_INT
                                         : kind == CSW_CELL_LONG ? H5T_NATIVE_INT64
                                                                 : H5T_NATIVE_DOUBLE);
}

bool csw_attribute_write(hid_t object, const char *name, const char *text) {
    const hid_t type = string_type(strlen(text) + 1), space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(attribute, type, text) >= 0;
    H5Tclose(type);
    H5Sclose(space);
    return H5Aclose(attribute) >= 0 && written;
}

bool csw_attribute_read(hid_t object, const char *name, char *text, size_t size) {
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    const hid_t type = string_type(size), space = H5Aget_space(attribute);
    memset(text, 0, size);
    const bool read =
        H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, text) >= 0;
    H5Tclose(type);
    H5Sclose(space);
    H5Aclose(attribute);
    text[size - 1] = '\0';
    return read;
}

static int rank_of(const csw_column *column) {
    return column->kind != CSW_CELL_ARRAY ? 1 : column->inner ? 3 : 2;
}

static size_t entry_bytes(const csw_column *column) {
    return sizeof(double) * csw_max(column->inner, 1);
}

bool csw_dataset_create(csw_dataset *d, hid_t file, const csw_column *column, int rows,
                        size_t bytes) {
    /* Not every reader takes an array of no length. */
    const size_t least = column->kind == CSW_CELL_ARRAY ? entry_bytes(column) : 1;
    bytes = bytes < least ? least : bytes;
    *d = (csw_dataset){.column = column,
                       .type = cell_type(column->kind, bytes),
                       .rank = rank_of(column),
                       .rows = rows,
                       .dims = {rows, bytes / entry_bytes(column), column->inner},
                       .bytes = bytes};
    d->space = H5Screate_simple(d->rank, d->dims, NULL);
    const hid_t links = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER); /* every row is written at once */
    H5Pset_obj_track_times(creation, false);
    d->set = H5Dcreate2(file, column->path, d->type, d->space, links, creation, H5P_DEFAULT);
    H5Pclose(links);
    H5Pclose(creation);
    return d->set >= 0 && csw_attribute_write(d->set, "units", column->units) &&
           csw_attribute_write(d->set, "description", column->description);
}

static bool read_shape(csw_dataset *d, size_t item_bytes) {
    const csw_column *column = d->column;
    if (H5Sget_simple_extent_ndims(d->space) != d->rank ||
        H5Sget_simple_extent_dims(d->space, d->dims, NULL) < 0 || d->dims[0] > INT32_MAX)
        return false;
    d->rows = (int)d->dims[0];
    if (column->kind == CSW_CELL_TEXT) {
        d->bytes = item_bytes;
        return item_bytes && item_bytes <= MOST_CELL;
    }
    if (column->kind != CSW_CELL_ARRAY) {
        d->bytes = csw_column_bytes(column, (csw_shape){0});
        return true;
    }
    d->bytes = d->dims[1] * entry_bytes(column);
    return d->dims[1] && d->dims[1] <= column->size / entry_bytes(column) &&
           d->dims[2] == (hsize_t)column->inner;
}

bool csw_dataset_open(csw_dataset *d, hid_t file, const csw_column *column) {
    *d = (csw_dataset){.column = column, .rank = rank_of(column)};
    d->set = H5Dopen2(file, column->path, H5P_DEFAULT);
    d->space = H5Dget_space(d->set);
    const hid_t stored = H5Dget_type(d->set);
    bool fits = read_shape(d, H5Tget_size(stored));
    if (fits) {
        hsize_t size;
        const haddr_t start = H5Dget_offset(d->set);
        d->type = cell_type(column->kind, d->bytes);
        fits = H5Tequal(stored, d->type) > 0 && H5Fget_filesize(file, &size) >= 0 &&
               (!d->rows || (start <= size && d->rows * d->bytes <= size - start));
    }
    H5Tclose(stored);
    return fits;
}

bool csw_dataset_close(csw_dataset *d) {
    const bool closed = d->set <= 0 || H5Dclose(d->set) >= 0;
    if (d->type > 0)
        H5Tclose(d->type);
    if (d->space > 0)
        H5Sclose(d->space);
    free(d->window);
    *d = (csw_dataset){0};
    return closed;
}

/* Reads into `in` or writes from `out`, whichever is given. */
static bool transfer(csw_dataset *d, int first, int count, void *in, const void *out) {
    const hsize_t start[3] = {first}, counts[3] = {count, d->dims[1], d->dims[2]};
    const hid_t memory = H5Screate_simple(d->rank, counts, NULL);
    errno = 0;
    const bool moved =
        H5Sselect_hyperslab(d->space, H5S_SELECT_SET, start, NULL, counts, NULL) >= 0 &&
        (in ? H5Dread(d->set, d->type, memory, d->space, H5P_DEFAULT, in)
            : H5Dwrite(d->set, d->type, memory, d->space, H5P_DEFAULT, out)) >= 0;
    H5Sclose(memory);
    return moved;
}

static int rows_in(const csw_dataset *d, size_t bytes) {
    return csw_min(d->rows, (int)(bytes / d->bytes) + 1);
}

const void *csw_dataset_read(csw_dataset *d, int row) {
    if (row < d->first || row >= d->first + d->count) {
        const int room = rows_in(d, READ_AHEAD);
        if (!d->window)
            d->window = csw_resize(NULL, room, d->bytes);
        d->first = row;
        d->count = csw_min(room, d->rows - row);
        if (!transfer(d, row, d->count, d->window, NULL)) {
            d->count = 0;
            return NULL;
        }
    }
    return d->window + (row - d->first) * d->bytes;
}

bool csw_dataset_write(csw_dataset *d, int row, const void *cell) {
    return transfer(d, row, 1, NULL, cell);
}

bool csw_dataset_fill(csw_dataset *d, csw_cell_maker *make, void *context) {
    const int room = rows_in(d, WRITE_BLOCK);
    char *block = csw_resize(NULL, room, d->bytes);
    bool good = true;
    for (int first = 0; good && first < d->rows; first += room) {
        const int count = csw_min(room, d->rows - first);
        for (int i = 0; good && i < count; i++)
            good = make(context, d, first + i, block + i * d->bytes);
        good = good && transfer(d, first, count, NULL, block);
    }
    free(block);
    return good;
}

typedef struct {
    const char *rows;
    size_t row_size;
} structs;

static bool encode(void *context, const csw_dataset *d, int row, void *cell) {
    const structs *from = context;
    csw_column_encode(d->column, from->rows + row * from->row_size, cell, d->bytes);
    return true;
}

bool csw_dataset_store(csw_dataset *d, const void *rows, size_t row_size) {
    return csw_dataset_fill(d, encode, &(structs){rows, row_size});
}
