/* Finds a row by its id. Ids are hashes, so their low bits spread them. */
#ifndef CSW_INDEX_H
#define CSW_INDEX_H

#include <stddef.h>
#include <stdint.h>

/* Starts as all zeros. */
typedef struct {
    struct csw_slot *slots;
    size_t count, capacity;
} csw_index;

/* -1 where the id is absent. */
int csw_index_find(const csw_index *index, uint64_t id);
/* The row that the id already has, or else `row`, which it then keeps. */
int csw_index_add(csw_index *index, uint64_t id, int row);
void csw_index_free(csw_index *index);

#endif
