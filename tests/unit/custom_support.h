/* Shared by the tests of the channels that users define. */
#ifndef CSW_TEST_CUSTOM_SUPPORT_H
#define CSW_TEST_CUSTOM_SUPPORT_H

#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The path of a new file with these bytes. It has no name on disk, and ends with the process. */
static inline const char *test_file(const char *bytes, size_t size) {
    FILE *file = tmpfile();
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fflush(file) == 0);
    return csw_arena_printf(test_arena, "/proc/%d/fd/%d", (int)getpid(), fileno(file));
}

/* The settings of a channel that reads a file with this text. */
static inline csw_config *test_file_config(const char *name, const char *text,
                                           const char *settings) {
    return test_config(csw_arena_printf(test_arena, "channel.name=%s channel.file=%s %s", name,
                                        test_file(text, strlen(text)), settings));
}

/* The channel must be refused as bad input, with `cause` in the message. Returns the line. */
static inline int test_refusal(csw_config *config, const char *cause) {
    csw_error error = {0};
    csw_channel *channel;
    csw_status status = csw_channel_resolve(config, &error);
    if (status == CSW_OK)
        status = csw_channel_create(config, &channel, &error);
    ck_assert_msg(status == CSW_BAD_INPUT && strstr(error.message, cause), "'%s' lacks '%s'",
                  error.message, cause);
    return error.line;
}

/* One use of a scalar channel. */
static inline double test_draw(const csw_channel *channel, csw_rng *rng, double x) {
    double y;
    channel->sampler.sample(channel->sampler.self, rng, 1, &x, &y);
    return y;
}

#endif
