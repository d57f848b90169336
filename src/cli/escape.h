/* Users' text, written so that it stays text. */
#ifndef CSW_ESCAPE_H
#define CSW_ESCAPE_H

#include "base/buffer.h"

typedef enum { CSW_FORMAT_TEXT, CSW_FORMAT_CSV, CSW_FORMAT_MARKDOWN, CSW_FORMAT_LATEX } csw_format;
#define CSW_FORMAT_NAMES "text csv markdown latex"

void csw_escape(csw_buffer *out, csw_format format, const char *text);

#endif
