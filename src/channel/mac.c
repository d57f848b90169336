/* Two independent users who share one output. */
#include "channel/limits.h"
#include "channel/linear.h"

#include <math.h>
#include <stdio.h>

static void attach(csw_channel *channel, const csw_config *config, const char *level,
                   csw_cost cost) {
    csw_linear_attach(channel, (csw_linear){2, 1, (const double[]){1, 1}, .noise_sd = 1});
    channel->sampler.users = 2;
    channel->sampler.weight = csw_config_real(config, "channel.weight");
    for (int user = 0; user < 2; user++) {
        csw_constraint *constraint = &channel->sampler.constraint[user];
        char key[32];
        snprintf(key, sizeof key, "channel.%s%d", level, user + 1);
        constraint->budget[cost] = csw_config_real(config, key);
        constraint->nonnegative = cost == CSW_COST_MEAN;
        snprintf(key, sizeof key, "channel.peak%d", user + 1);
        constraint->peak = fmin(csw_config_real(config, key), INFINITY);
    }
}

static csw_status create_gaussian(csw_channel *channel, const csw_config *config,
                                  csw_error *error) {
    (void)error;
    attach(channel, config, "power", CSW_COST_POWER);
    return CSW_OK;
}

static csw_status create_optical(csw_channel *channel, const csw_config *config, csw_error *error) {
    (void)error;
    attach(channel, config, "mean", CSW_COST_MEAN);
    return CSW_OK;
}

static const csw_param weight_param = {.name = "weight",
                                       .max = 1,
                                       .fallback = "0.5",
                                       .help = "the inputs maximise weight R1 + (1 - weight) R2"};

const csw_channel_type csw_channel_gaussian_mac = {
    .about = {"gaussian_mac",
              "Y = X1 + X2 + Z, Z ~ N(0, 1), X1 and X2 independent, E Xi^2 <= poweri",
              CSW_PARAMS(
                  CSW_LEVEL("power1", true, "the first user's average power, or give snr_db"),
                  CSW_LEVEL("power2", true, "the second user's average power, or give snr_db"),
                  &weight_param)},
    .levels = {"power1", "power2"},
    .db_per_decade = 10,
    .create = create_gaussian,
};

const csw_channel_type csw_channel_optical_mac = {
    .about =
        {"optical_mac",
         "Y = X1 + X2 + Z, Z ~ N(0, 1), X1 and X2 independent, 0 <= Xi <= peaki, E Xi <= meani",
         CSW_PARAMS(CSW_LEVEL("mean1", true, "the first user's average intensity, or give snr_db"),
                    CSW_LEVEL("mean2", true, "the second user's average intensity, or give snr_db"),
                    CSW_LEVEL("peak1", false, "the first user's largest intensity"),
                    CSW_LEVEL("peak2", false, "the second user's largest intensity"),
                    &weight_param)},
    .levels = {"mean1", "mean2"},
    .db_per_decade = 10,
    .create = create_optical,
};
