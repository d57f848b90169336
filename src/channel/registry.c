#include "channel/channel.h"

#define CHANNELS(X)                                                                                \
    X(awgn)                                                                                        \
    X(peak_awgn)                                                                                   \
    X(optical)                                                                                     \
    X(poisson)                                                                                     \
    X(complex_peak_awgn)                                                                           \
    X(rayleigh)                                                                                    \
    X(quantized_awgn)                                                                              \
    X(mimo)                                                                                        \
    X(gaussian_mac)                                                                                \
    X(optical_mac)                                                                                 \
    X(formula)                                                                                     \
    X(plugin)                                                                                      \
    X(dmc)                                                                                         \
    X(samples)

#define DECLARE(name) extern const csw_channel_type csw_channel_##name;
CHANNELS(DECLARE)

#define ENTRY(name) &csw_channel_##name.about,
const csw_component *const csw_channels[] = {CHANNELS(ENTRY) NULL};
