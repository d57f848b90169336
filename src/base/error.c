#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void csw_error_set(csw_error *error, int line, const char *format, ...) {
    /* Formatted apart, so that a caller may quote the message that it replaces. */
    csw_error next = {.line = line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}
