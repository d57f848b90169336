#include "channel/limits.h"

#include <math.h>
#include <string.h>

enum { MOST_THRESHOLDS = 255 };

typedef struct {
    int count;
    double thresholds[MOST_THRESHOLDS];
} quantizer;

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    const quantizer *q = self;
    for (int i = 0; i < n; i++) {
        const double level = x[i] + csw_rng_normal(rng);
        int cell = 0;
        for (int k = 0; k < q->count; k++)
            cell += level > q->thresholds[k];
        y[i] = cell;
    }
}

static double log_density(const void *self, const double *x, const double *y) {
    const quantizer *q = self;
    const int cell = (int)*y;
    return csw_normal_log_mass(cell > 0 ? q->thresholds[cell - 1] - *x : -INFINITY,
                               cell < q->count ? q->thresholds[cell] - *x : INFINITY);
}

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    const csw_setting *thresholds = csw_config_find(config, "channel.thresholds");
    for (int k = 1; k < thresholds->count; k++)
        if (thresholds->numbers[k] <= thresholds->numbers[k - 1])
            return CSW_REJECT(error, config, thresholds->key,
                              "thresholds must increase, but %s follows %s", thresholds->items[k],
                              thresholds->items[k - 1]);
    quantizer *q = CSW_NEW(channel->arena, quantizer, 1);
    q->count = thresholds->count;
    memcpy(q->thresholds, thresholds->numbers, sizeof(double) * q->count);
    channel->sampler.self = q;
    channel->sampler.y_whole = true;
    channel->sampler.constraint[0] = csw_limits_read(config, 1, false);
    channel->sampler.sample = sample;
    channel->law = (csw_law){.log_density = log_density,
                             .outputs = q->count + 1,
                             .family = CSW_LAW_QUANTIZED,
                             .thresholds = q->thresholds};
    return CSW_OK;
}

static const csw_param thresholds_param = {.name = "thresholds",
                                           .shape = CSW_LIST,
                                           .min = -1e6,
                                           .max = 1e6,
                                           .max_items = MOST_THRESHOLDS,
                                           .required = true,
                                           .help = "edges of the cells, increasing"};

const csw_channel_type csw_channel_quantized_awgn = {
    .about = {"quantized_awgn",
              "Y = the cell of X + Z among thresholds, Z ~ N(0, 1), E X^2 <= power",
              CSW_PARAMS(&thresholds_param,
                         CSW_LEVEL("power", true, "average power, or give snr_db"))},
    .levels = {"power"},
    .db_per_decade = 10,
    .create = create,
};
