#include "base/system.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

char *csw_file_load(csw_arena *arena, const char *path, size_t most, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    csw_buffer buffer = {0};
    char chunk[1 << 16];
    while (buffer.size <= most && !feof(file) && !ferror(file))
        csw_buffer_write(&buffer, chunk, fread(chunk, 1, sizeof chunk, file));
    const int cause = ferror(file) ? errno : buffer.size > most ? EFBIG : 0;
    fclose(file);
    *size = buffer.size;
    char *text = csw_buffer_finish(&buffer, arena);
    errno = cause;
    return cause ? NULL : text;
}

static bool sync_path(const char *path) {
    const int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    const bool synced = fsync(file) == 0;
    return close(file) == 0 && synced;
}

bool csw_file_replace(const char *draft, const char *path) {
    if (!sync_path(draft) || rename(draft, path) != 0)
        return false;
    csw_arena *arena = csw_arena_create();
    sync_path(csw_path_folder(arena, path)); /* not every file system can sync a folder */
    csw_arena_free(arena);
    return true;
}

const char *csw_path_folder(csw_arena *arena, const char *path) {
    return dirname(csw_text_copy(arena, path, strlen(path)));
}

const char *csw_path_stem(csw_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return csw_text_copy(arena, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

const char *csw_path_resolve(csw_arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real))
        return csw_text_copy(arena, real, strlen(real));
    if (errno != ENOENT || !realpath(csw_path_folder(arena, path), real))
        return NULL;
    return csw_arena_printf(arena, "%s/%s", real[1] ? real : "",
                            basename(csw_text_copy(arena, path, strlen(path))));
}

double csw_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

void csw_sleep(double seconds) {
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - whole) * 1e9)}, NULL);
}
