/* Files and time. */
#ifndef CSW_SYSTEM_H
#define CSW_SYSTEM_H

#include "base/arena.h"

#include <stdbool.h>

/* The whole file, followed by a NUL. NULL with errno set on failure; EFBIG past `most` bytes. */
char *csw_file_load(csw_arena *arena, const char *path, size_t most, size_t *size);
/* Syncs the finished file `draft` and renames it, so that `path` is whole at every moment. False
   with errno set on failure. */
bool csw_file_replace(const char *draft, const char *path);

const char *csw_path_folder(csw_arena *arena, const char *path);
/* The name without its folder and its extension. */
const char *csw_path_stem(csw_arena *arena, const char *path);
/* Absolute and free of links. Only the folder must exist: otherwise NULL with errno set. */
const char *csw_path_resolve(csw_arena *arena, const char *path);

/* From an arbitrary start; never steps back. */
double csw_clock_seconds(void);
/* A signal ends it early. */
void csw_sleep(double seconds);

#endif
