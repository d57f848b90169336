/* Allocation. An arena owns zeroed blocks and frees them together. Nothing here returns NULL. */
#ifndef CSW_ARENA_H
#define CSW_ARENA_H

#include "base/error.h"

#include <stddef.h>

typedef struct csw_arena csw_arena;

/* Called when memory runs out, and must not return. The default is abort. */
extern void (*csw_out_of_memory)(void);

/* realloc for count items, for arrays that grow. Release with free. */
void *csw_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Room for one more item in such an array, which doubles whenever its count is a power of two. */
void *csw_make_room(void *items, int count, size_t size);

csw_arena *csw_arena_create(void);
void csw_arena_free(csw_arena *arena);

/* Blocks of 64 bytes or more start on a cache line. */
void *csw_arena_alloc(csw_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *csw_arena_printf(csw_arena *arena, const char *format, ...) CSW_PRINTF(2, 3);

/* A block that a checkpoint holds. It must contain no pointer. Two arenas that made the same
   state blocks in the same order can exchange their contents. */
void *csw_arena_state(csw_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
size_t csw_arena_state_size(const csw_arena *arena);
void csw_arena_save(const csw_arena *arena, void *bytes);
void csw_arena_restore(csw_arena *arena, const void *bytes);

#define CSW_NEW(arena, type, count) ((type *)csw_arena_alloc(arena, count, sizeof(type)))
#define CSW_STATE(arena, type, count) ((type *)csw_arena_state(arena, count, sizeof(type)))
#define CSW_LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
