#include "run/checkpoint.h"

#include "base/system.h"
#include "base/version.h"
#include "plan/canonical.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    uint64_t checksum;
    double seconds;
    char state[];
} contents;

static const char *folder_of(csw_arena *arena, const char *output) {
    return csw_arena_printf(arena, "%s.checkpoints", output);
}

static const char *path_of(csw_arena *arena, const char *output, uint64_t id) {
    return csw_arena_printf(arena, "%s/%s", folder_of(arena, output), csw_id_format(id).text);
}

/* Holds only for the job, the build and the kernel that wrote it. */
static uint64_t checksum(const csw_checkpoint *c, const contents *saved, size_t size) {
    uint64_t sum = XXH3_64bits_withSeed(csw_version, strlen(csw_version), c->id);
    sum = XXH3_64bits_withSeed(c->kernel->name, strlen(c->kernel->name), sum);
    return XXH3_64bits_withSeed(&saved->seconds, size - offsetof(contents, seconds), sum);
}

csw_status csw_checkpoint_save(const csw_checkpoint *c, const csw_trial *trial, double seconds,
                               csw_error *error) {
    csw_arena *arena = csw_arena_create();
    const size_t size = sizeof(contents) + csw_trial_state_size(trial);
    contents *saved = csw_arena_alloc(arena, 1, size);
    saved->seconds = seconds;
    csw_trial_save(trial, saved->state);
    saved->checksum = checksum(c, saved, size);
    const char *path = path_of(arena, c->output, c->id),
               *draft = csw_arena_printf(arena, "%s.draft", path);
    mkdir(folder_of(arena, c->output), 0777);
    FILE *file = fopen(draft, "wb");
    bool good = file && fwrite(saved, size, 1, file) == 1;
    good = file && fclose(file) == 0 && good && csw_file_replace(draft, path);
    if (!good) {
        csw_error_set(error, 0, "cannot save a checkpoint in %s: %s", folder_of(arena, c->output),
                      strerror(errno));
        unlink(draft);
    }
    csw_arena_free(arena);
    return good ? CSW_OK : CSW_FAILED;
}

double csw_checkpoint_restore(const csw_checkpoint *c, csw_trial *trial) {
    csw_arena *arena = csw_arena_create();
    const size_t expected = sizeof(contents) + csw_trial_state_size(trial);
    size_t size;
    const contents *saved =
        (void *)csw_file_load(arena, path_of(arena, c->output, c->id), expected, &size);
    double seconds = 0;
    if (saved && size == expected && saved->checksum == checksum(c, saved, size)) {
        csw_trial_restore(trial, saved->state);
        seconds = saved->seconds;
    }
    csw_arena_free(arena);
    return seconds;
}

void csw_checkpoint_remove(const char *output, uint64_t id) {
    csw_arena *arena = csw_arena_create();
    unlink(path_of(arena, output, id));
    csw_arena_free(arena);
}

void csw_checkpoint_remove_all(const char *output) {
    csw_arena *arena = csw_arena_create();
    DIR *folder = opendir(folder_of(arena, output));
    if (folder) {
        const size_t digits = sizeof(csw_hex) - 1;
        for (const struct dirent *entry; (entry = readdir(folder));)
            if (strspn(entry->d_name, "0123456789abcdef") == digits &&
                (!entry->d_name[digits] || strcmp(entry->d_name + digits, ".draft") == 0))
                unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
        rmdir(folder_of(arena, output));
    }
    csw_arena_free(arena);
}
