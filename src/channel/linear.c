#include "channel/linear.h"

#include <math.h>
#include <string.h>

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    const csw_linear *linear = self;
    for (int i = 0; i < n; i++, x += linear->x_dim)
        for (int row = 0; row < linear->y_dim; row++)
            *y++ = csw_linear_mean(linear, x, row) + linear->noise_sd * csw_rng_normal(rng);
}

static void pull_back(void *self, csw_rng *rng, int n, const double *x, const double *dy,
                      double *dx) {
    (void)rng, (void)x;
    const csw_linear *linear = self;
    for (int i = 0; i < n; i++, dy += linear->y_dim) {
        for (int d = 0; d < linear->x_dim; d++, dx++) {
            *dx = linear->matrix ? 0 : dy[d];
            for (int row = 0; linear->matrix && row < linear->y_dim; row++)
                *dx += linear->matrix[row * linear->x_dim + d] * dy[row];
        }
    }
}

static double log_density(const void *self, const double *x, const double *y) {
    const csw_linear *linear = self;
    double squares = 0;
    for (int row = 0; row < linear->y_dim; row++) {
        const double z = (y[row] - csw_linear_mean(linear, x, row)) / linear->noise_sd;
        squares += z * z;
    }
    return -squares / 2 - linear->y_dim * log(sqrt(2 * M_PI) * linear->noise_sd);
}

void csw_linear_attach(csw_channel *channel, csw_linear linear) {
    csw_linear *self = CSW_NEW(channel->arena, csw_linear, 1);
    *self = linear;
    if (linear.matrix) {
        const size_t size = sizeof(double) * linear.x_dim * linear.y_dim;
        self->matrix = memcpy(csw_arena_alloc(channel->arena, 1, size), linear.matrix, size);
    }
    channel->sampler.self = self;
    channel->sampler.x_dim = linear.x_dim;
    channel->sampler.y_dim = linear.y_dim;
    channel->sampler.sample = sample;
    channel->sampler.pull_back = pull_back;
    channel->law = (csw_law){.log_density = log_density, .family = CSW_LAW_LINEAR, .linear = self};
}
