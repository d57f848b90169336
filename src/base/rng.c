#include "base/rng.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

csw_rng csw_rng_stream(uint64_t key, uint64_t stream) {
    const uint64_t words[] = {key, stream};
    return (csw_rng){.key = XXH3_64bits(words, sizeof words)};
}

csw_rng csw_rng_split(csw_rng *rng) {
    return (csw_rng){.key = csw_rng_bits(rng)};
}

uint64_t csw_rng_bits(csw_rng *rng) {
    const uint64_t counter = rng->counter++;
    return XXH3_64bits_withSeed(&counter, sizeof counter, rng->key);
}

double csw_rng_uniform(csw_rng *rng) {
    return ((double)(int64_t)(csw_rng_bits(rng) >> 12) + 0.5) * 0x1p-52;
}

int csw_rng_below(csw_rng *rng, int count) {
    return (int)(csw_rng_uniform(rng) * count);
}

static unsigned long gsl_bits(void *rng) {
    return csw_rng_bits(rng) >> 32;
}

static double gsl_uniform(void *rng) {
    return csw_rng_uniform(rng);
}

gsl_rng csw_rng_gsl(csw_rng *rng) {
    static const gsl_rng_type type = {.name = "xxh3",
                                      .max = UINT32_MAX,
                                      .size = sizeof(csw_rng),
                                      .get = gsl_bits,
                                      .get_double = gsl_uniform};
    return (gsl_rng){.type = &type, .state = rng};
}

double csw_rng_normal(csw_rng *rng) {
    const gsl_rng view = csw_rng_gsl(rng);
    return gsl_ran_gaussian_ziggurat(&view, 1);
}

/* Hormann's transformed rejection, with his constants. Its cost is flat in the mean, and GSL's is
   not. */
static double large_poisson(csw_rng *rng, double mean) {
    const double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
    const double sure = 0.9277 - 3.6224 / (b - 2), envelope = 1.1239 + 1.1328 / (b - 3.4);
    for (;;) {
        const double u = csw_rng_uniform(rng) - 0.5, v = csw_rng_uniform(rng), edge = 0.5 - fabs(u);
        const double count = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= sure)
            return count;
        if (count >= 0 && log(v * envelope / (a / (edge * edge) + b)) <=
                              count * log(mean) - mean - lgamma(count + 1))
            return count;
    }
}

double csw_rng_poisson(csw_rng *rng, double mean) {
    csw_rng own = csw_rng_split(rng); /* the number of draws varies, and must shift no later one */
    if (!(mean >= 0) || isinf(mean))
        return NAN;
    /* Past this mean the normal law is within 1e-10 nats, and the test below loses its digits. */
    if (mean > 1e9)
        return round(mean + sqrt(mean) * csw_rng_normal(&own));
    if (mean > 256)
        return large_poisson(&own, mean);
    const gsl_rng view = csw_rng_gsl(&own);
    return gsl_ran_poisson(&view, mean);
}
