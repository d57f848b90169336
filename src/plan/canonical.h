/* The one spelling of a resolved configuration: a sweep file with a setting on each line. */
#ifndef CSW_CANONICAL_H
#define CSW_CANONICAL_H

#include "base/buffer.h"
#include "base/config.h"
#include "base/index.h"

/* Remembers the files that it has hashed. Starts as all zeros. */
typedef struct {
    csw_index paths;
    uint64_t *hashes;
} csw_file_hashes;

void csw_file_hashes_free(csw_file_hashes *files);

/* Appends one section's lines to `text`, and mixes its settings into `id`. A file counts by its
   bytes, unless `table` is not 0 and stands for it. */
csw_status csw_canonical_write(const csw_config *config, const char *section,
                               csw_file_hashes *files, uint64_t table, csw_buffer *text,
                               uint64_t *id, csw_error *error);

/* Reads such text back, for display. A file's setting is followed by "<key>_hash". */
typedef void csw_setting_visitor(void *context, const char *key, const char *value);
void csw_canonical_read(const char *text, csw_setting_visitor *visit, void *context);

typedef struct {
    char text[17];
} csw_hex;

csw_hex csw_id_format(uint64_t id);

#endif
