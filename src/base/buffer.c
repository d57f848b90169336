#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void make_room(csw_buffer *buffer, size_t size) {
    if (!buffer->text || buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + size) + 512;
        buffer->text = csw_resize(buffer->text, buffer->capacity, 1);
    }
}

void csw_buffer_printf(csw_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    make_room(buffer, size);
    va_start(arguments, format);
    vsnprintf(buffer->text + buffer->size, size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
}

void csw_buffer_write(csw_buffer *buffer, const void *bytes, size_t size) {
    make_room(buffer, size);
    memcpy(buffer->text + buffer->size, bytes, size);
    buffer->size += size;
    buffer->text[buffer->size] = '\0';
}

void csw_buffer_add(csw_buffer *buffer, const char *text) {
    csw_buffer_write(buffer, text, strlen(text));
}

char *csw_buffer_finish(csw_buffer *buffer, csw_arena *arena) {
    char *text = csw_text_copy(arena, buffer->text ? buffer->text : "", buffer->size);
    free(buffer->text);
    *buffer = (csw_buffer){0};
    return text;
}

char *csw_text_copy(csw_arena *arena, const char *text, size_t size) {
    return memcpy(CSW_NEW(arena, char, size + 1), text, size);
}
