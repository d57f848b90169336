#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

typedef struct block {
    struct block *next;
    void *data;
    size_t state_size; /* 0 unless a checkpoint holds it */
    max_align_t room[];
} block;

struct csw_arena {
    block *blocks;
};

void (*csw_out_of_memory)(void) = abort;

static void *checked(void *memory) {
    if (!memory) {
        csw_out_of_memory();
        abort();
    }
    return memory;
}

/* Saturates at a size that no allocator grants. */
static size_t bytes_for(size_t count, size_t size) {
    const size_t most = PTRDIFF_MAX / 2;
    return size && count > most / size ? most : count * size;
}

void *csw_resize(void *memory, size_t count, size_t size) {
    const size_t bytes = bytes_for(count, size);
    return checked(realloc(memory, bytes ? bytes : 1));
}

void *csw_make_room(void *items, int count, size_t size) {
    return count & (count - 1) ? items : csw_resize(items, count ? 2 * (size_t)count : 1, size);
}

csw_arena *csw_arena_create(void) {
    return checked(calloc(1, sizeof(csw_arena)));
}

void csw_arena_free(csw_arena *arena) {
    for (block *b = arena ? arena->blocks : NULL, *next; b; b = next) {
        next = b->next;
        free(b);
    }
    free(arena);
}

void *csw_arena_alloc(csw_arena *arena, size_t count, size_t size) {
    const size_t bytes = bytes_for(count, size), slack = bytes < CACHE_LINE ? 0 : CACHE_LINE - 1;
    block *b = checked(calloc(1, sizeof *b + bytes + slack));
    b->data = (char *)b->room + (-(uintptr_t)b->room & slack);
    b->next = arena->blocks;
    arena->blocks = b;
    return b->data;
}

char *csw_arena_printf(csw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = CSW_NEW(arena, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *csw_arena_state(csw_arena *arena, size_t count, size_t size) {
    void *data = csw_arena_alloc(arena, count, size);
    arena->blocks->state_size = count * size;
    return data;
}

size_t csw_arena_state_size(const csw_arena *arena) {
    size_t size = 0;
    for (const block *b = arena->blocks; b; b = b->next)
        size += b->state_size;
    return size;
}

void csw_arena_save(const csw_arena *arena, void *bytes) {
    char *at = bytes;
    for (const block *b = arena->blocks; b; at += b->state_size, b = b->next)
        memcpy(at, b->data, b->state_size);
}

void csw_arena_restore(csw_arena *arena, const void *bytes) {
    const char *at = bytes;
    for (const block *b = arena->blocks; b; at += b->state_size, b = b->next)
        memcpy(b->data, at, b->state_size);
}
