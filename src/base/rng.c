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

double csw_rng_poisson(csw_rng *rng, double mean) {
    csw_rng own = csw_rng_split(rng); /* the number of draws varies, and must shift no later one */
    if (!(mean >= 0) || isinf(mean))
        return NAN;
    /* GSL counts in 32 bits. Past this mean the normal law is within 1e-10 nats. */
    if (mean > 1e9)
        return round(mean + sqrt(mean) * csw_rng_normal(&own));
    const gsl_rng view = csw_rng_gsl(&own);
    return gsl_ran_poisson(&view, mean);
}
