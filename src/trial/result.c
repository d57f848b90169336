#include "trial/result.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static void fill(double *values, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        values[i] = NAN;
}

void csw_result_clear(csw_result *result) {
    char *bytes = memset(result, 0, sizeof *result);
    const size_t first = offsetof(csw_result, estimate_nats);
    const size_t second = offsetof(csw_result, point_position);
    fill((double *)(bytes + first), offsetof(csw_result, points) - first);
    fill((double *)(bytes + second), sizeof *result - second);
}

bool csw_above_capacity(double estimate_nats, double stderr_nats, double capacity_upper_nats) {
    /* The last term is for single precision, where an estimate has no noise. */
    return estimate_nats > capacity_upper_nats + 3 * stderr_nats + 1e-6;
}
