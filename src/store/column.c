#include "store/column.h"

#include "base/buffer.h"
#include "plan/canonical.h"
#include "store/outcome.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

size_t csw_column_bytes(const csw_column *column, csw_shape shape) {
    const size_t entry = sizeof(double) * (column->inner ? column->inner : 1);
    switch (column->kind) {
    case CSW_CELL_ARRAY:
        return column->extent == CSW_BY_DIMENSION                ? shape.x_dim * entry
               : column->extent == CSW_BY_POINT                  ? shape.max_points * entry
               : column->extent == CSW_BY_GROWTH && !shape.grows ? 0
                                                                 : column->size;
    case CSW_CELL_ID:
        return sizeof(csw_hex);
    case CSW_CELL_STATUS:
        return sizeof "diverged";
    case CSW_CELL_FLAGS:
        return sizeof(csw_flag_text);
    case CSW_CELL_TEXT:
        return 0;
    default:
        return column->size;
    }
}

void csw_column_encode(const csw_column *column, const void *row, void *cell, size_t bytes) {
    const void *field = (const char *)row + column->offset;
    switch (column->kind) {
    case CSW_CELL_ID:
        memcpy(cell, csw_id_format(*(const uint64_t *)field).text, bytes);
        break;
    case CSW_CELL_STATUS:
        strncpy(cell, csw_status_names[*(const csw_job_status *)field], bytes);
        break;
    case CSW_CELL_FLAGS:
        memcpy(cell, csw_flags_format(*(const unsigned *)field).text, bytes);
        break;
    case CSW_CELL_CHARS:
        strncpy(cell, field, bytes);
        break;
    case CSW_CELL_TEXT:
        strncpy(cell, *(const char *const *)field, bytes);
        break;
    default:
        memcpy(cell, field, bytes);
    }
}

static bool decode_word(csw_cell_kind kind, const char *word, void *field) {
    if (kind == CSW_CELL_ID) {
        char *end;
        *(uint64_t *)field = strtoull(word, &end, 16);
        return !*end;
    }
    if (kind == CSW_CELL_FLAGS) {
        unsigned flags = 0;
        for (int k = 0; *word && k < CSW_FLAGS; k++)
            flags |= (unsigned)(strstr(word, csw_flag_names[k]) != NULL) << k;
        *(unsigned *)field = flags;
        return strcmp(word, csw_flags_format(flags).text) == 0;
    }
    for (int status = 0; status < CSW_STATUSES; status++) {
        if (strcmp(word, csw_status_names[status]) == 0) {
            *(csw_job_status *)field = (csw_job_status)status;
            return true;
        }
    }
    return false;
}

bool csw_column_decode(const csw_column *column, void *row, const void *cell, size_t bytes,
                       csw_arena *arena) {
    char *field = (char *)row + column->offset;
    if (column->kind == CSW_CELL_TEXT) {
        *(const char **)(void *)field = csw_text_copy(arena, cell, strnlen(cell, bytes));
        return true;
    }
    if (column->kind < CSW_CELL_ID || column->kind == CSW_CELL_CHARS) {
        memcpy(field, cell, bytes);
        return column->kind != CSW_CELL_CHARS || !field[bytes - 1];
    }
    char word[CSW_LONGEST_CELL];
    memcpy(word, cell, bytes);
    word[bytes] = '\0';
    return decode_word(column->kind, word, field);
}

uint64_t csw_column_hash(const csw_column *column, const void *row, uint64_t sum) {
    const void *field = (const char *)row + column->offset;
    if (column->kind == CSW_CELL_TEXT)
        field = *(const char *const *)field;
    const bool text = column->kind == CSW_CELL_TEXT || column->kind == CSW_CELL_CHARS;
    return XXH3_64bits_withSeed(field, text ? strlen(field) : column->size, sum);
}
