/* A libFuzzer target: any bytes, as the file of a `dmc` and of a `samples` channel. */
#include "channel/channel.h"
#include "file.h"

#include <math.h>

/* Whatever is accepted must be a channel. */
static void exercise(const csw_channel *channel) {
    const csw_sampler *sampler = &channel->sampler;
    csw_rng rng = csw_rng_stream(0, 0);
    for (int k = 0; k < sampler->constraint[0].labels; k++) {
        double x = k, y[CSW_MAX_DIM];
        sampler->sample(sampler->self, &rng, 1, &x, y);
        if (!isfinite(*y) || !sampler->constraint[0].label_names[k] ||
            (channel->law.matrix && !isfinite(channel->law.log_density(sampler->self, &x, y))))
            abort();
    }
}

static void try_channel(const char *path, const char *name, const char *x, const char *y) {
    csw_arena *arena = csw_arena_create();
    csw_config *config = csw_config_create(arena);
    csw_config_set_text(config, "channel.name", name, 1);
    csw_config_set_text(config, "channel.file", path, 1);
    if (x) {
        csw_config_set_text(config, "channel.x", x, 1);
        csw_config_set_text(config, "channel.y", y, 1);
    }
    csw_error error = {0};
    csw_channel *channel;
    if (csw_channel_resolve(config, &error) != CSW_OK)
        abort();
    if (csw_channel_create(config, &channel, &error) == CSW_OK)
        exercise(channel);
    else if (!*error.message || error.line != 1)
        abort();
    csw_channel_free(channel);
    csw_arena_free(arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    try_channel(path, "dmc", NULL, NULL);
    try_channel(path, "samples", "x", "[y]");
    try_channel(path, "samples", "V1", "[V3, V2]");
    return 0;
}
