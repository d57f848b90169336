/* Random streams. A stream is a key and a counter, so a copy replays it and a checkpoint holds it.
 */
#ifndef CSW_RNG_H
#define CSW_RNG_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef struct {
    uint64_t key, counter;
} csw_rng;

/* Streams that differ in either argument are independent. */
csw_rng csw_rng_stream(uint64_t key, uint64_t stream);
/* An independent stream, keyed by the next draw. */
csw_rng csw_rng_split(csw_rng *rng);

uint64_t csw_rng_bits(csw_rng *rng);
double csw_rng_uniform(csw_rng *rng); /* on (0, 1), ends excluded */
double csw_rng_normal(csw_rng *rng);
int csw_rng_below(csw_rng *rng, int count);
double csw_rng_poisson(csw_rng *rng, double mean); /* NaN for a mean that is not valid */

/* A view through which GSL's samplers draw from the stream. */
gsl_rng csw_rng_gsl(csw_rng *rng);

#endif
