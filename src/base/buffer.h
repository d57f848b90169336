/* Text that grows. */
#ifndef CSW_BUFFER_H
#define CSW_BUFFER_H

#include "base/arena.h"

/* Starts as all zeros. After any addition, a NUL follows the `size` bytes. Free `text`. */
typedef struct {
    char *text;
    size_t size, capacity;
} csw_buffer;

void csw_buffer_write(csw_buffer *buffer, const void *bytes, size_t size);
void csw_buffer_add(csw_buffer *buffer, const char *text);
void csw_buffer_printf(csw_buffer *buffer, const char *format, ...) CSW_PRINTF(2, 3);
/* Moves the text into the arena, and leaves the buffer as it started. */
char *csw_buffer_finish(csw_buffer *buffer, csw_arena *arena);

/* A copy of `size` bytes, followed by a NUL. */
char *csw_text_copy(csw_arena *arena, const char *text, size_t size);

#endif
