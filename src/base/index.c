#include "base/index.h"

#include "base/arena.h"

#include <stdlib.h>

struct csw_slot {
    uint64_t id;
    int row;
};

static struct csw_slot *slot_for(const csw_index *index, uint64_t id) {
    size_t at = id & (index->capacity - 1);
    while (index->slots[at].row >= 0 && index->slots[at].id != id)
        at = (at + 1) & (index->capacity - 1);
    return &index->slots[at];
}

static void grow(csw_index *index) {
    const csw_index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : 16;
    index->slots = csw_resize(NULL, index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < index->capacity; i++)
        index->slots[i] = (struct csw_slot){.row = -1};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].row >= 0)
            *slot_for(index, old.slots[i].id) = old.slots[i];
    free(old.slots);
}

int csw_index_find(const csw_index *index, uint64_t id) {
    return index->count ? slot_for(index, id)->row : -1;
}

int csw_index_add(csw_index *index, uint64_t id, int row) {
    if (2 * index->count >= index->capacity)
        grow(index);
    struct csw_slot *slot = slot_for(index, id);
    if (slot->row < 0) {
        *slot = (struct csw_slot){id, row};
        index->count++;
    }
    return slot->row;
}

void csw_index_free(csw_index *index) {
    free(index->slots);
    *index = (csw_index){0};
}
