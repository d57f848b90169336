/* Shared by the libFuzzer targets. */
#ifndef CSW_FUZZ_FILE_H
#define CSW_FUZZ_FILE_H

#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char fuzz_path[] = "/tmp/capsweep-fuzz-XXXXXX";

static inline void fuzz_remove(void) {
    unlink(fuzz_path);
}

/* The path of a file that holds these bytes until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size) {
    static int file = -1;
    if (file < 0) {
        file = mkstemp(fuzz_path);
        atexit(fuzz_remove);
    }
    if (pwrite(file, data, size, 0) != (ssize_t)size || ftruncate(file, (off_t)size) != 0)
        abort();
    return fuzz_path;
}

#endif
