/* T = g(x) . h(y). The networks run once a sample, and all pairs are one matrix product. */
#include "base/stats.h"
#include "estimator/critic.h"

#include <string.h>

enum { TILE_ROWS = 12 };

typedef struct {
    csw_net net;
    float *code, *gradient; /* [rows][size] */
    double *slope;
} side;

typedef struct {
    csw_critic critic;
    const csw_kernel *kernel;
    int size; /* of a code, padded */
    side x, y;
    float *columns; /* x's codes as [size][xs, padded]; filled on demand */
    bool columns_fresh;
    float *product;
    csw_pools pools;
    csw_target target;
} separable;

static void start(csw_critic *self, const csw_batch *pilot, csw_rng *rng) {
    separable *s = (separable *)self;
    csw_net_start(&s->x.net, rng, pilot->n, pilot->x, s->size, 0.2);
    csw_net_start(&s->y.net, rng, pilot->n, pilot->y, s->size, 0.2);
}

static void bind(csw_critic *self, csw_pools pools, csw_target target) {
    separable *s = (separable *)self;
    s->pools = pools;
    s->target = target;
    s->columns_fresh = false;
    csw_net_forward(&s->x.net, pools.xs, pools.x, s->x.code);
    csw_net_forward(&s->y.net, pools.ys, pools.y, s->y.code);
    if (target) {
        memset(s->x.gradient, 0, sizeof(float) * pools.xs * s->size);
        memset(s->y.gradient, 0, sizeof(float) * pools.ys * s->size);
    }
}

static void forward_all(separable *s, const csw_pairs *pairs, float *scores) {
    const int across = csw_padded(pairs->width);
    for (int i = 0; !s->columns_fresh && i < pairs->width; i++)
        for (int e = 0; e < s->size; e++)
            s->columns[e * across + i] = s->x.code[i * s->size + e];
    s->columns_fresh = true;
    s->kernel->multiply(&(csw_product){
        pairs->rows, across, s->size, s->y.code + pairs->first * s->size, s->size, 1, s->columns,
        across == pairs->width ? scores : s->product, .finish = CSW_STORE});
    for (int r = 0; across != pairs->width && r < pairs->rows; r++)
        memcpy(scores + r * pairs->width, s->product + r * across, sizeof(float) * pairs->width);
}

static void forward(csw_critic *self, const csw_pairs *pairs, float *scores) {
    separable *s = (separable *)self;
    if (!pairs->partner) {
        forward_all(s, pairs, scores);
        return;
    }
    for (int r = 0, at = 0; r < pairs->rows; r++)
        for (int k = 0; k < pairs->width; k++, at++)
            scores[at] = s->kernel->dot(s->size, s->x.code + pairs->partner[at] * s->size,
                                        s->y.code + (pairs->first + r) * s->size);
}

static void backward(csw_critic *self, const csw_pairs *pairs, const float *d_scores) {
    const separable *s = (const separable *)self;
    const int size = s->size, rows = pairs->rows, width = pairs->width;
    const float *h = s->y.code + pairs->first * size;
    float *dh = s->y.gradient + pairs->first * size;
    if (!pairs->partner) {
        s->kernel->multiply(&(csw_product){rows, size, width, d_scores, width, 1, s->x.code, dh,
                                           .finish = CSW_ADD});
        s->kernel->multiply(&(csw_product){width, size, rows, d_scores, 1, width, h, s->x.gradient,
                                           .finish = CSW_ADD});
        return;
    }
    for (int at = 0; at < rows * width; at++) {
        const int i = pairs->partner[at] * size, r = at / width * size;
        s->kernel->add_scaled(size, d_scores[at], s->x.code + i, dh + r);
        s->kernel->add_scaled(size, d_scores[at], h + r, s->x.gradient + i);
    }
}

static void finish_side(const separable *s, side *part, int n, const double *values, float scale,
                        double *out) {
    const int dim = part->net.encoder.dim;
    for (int i = 0; i < n * s->size; i++)
        part->gradient[i] *= scale;
    memset(part->slope, 0, sizeof(double) * n * dim);
    csw_net_backward(&part->net, n, values, part->gradient, s->target, part->slope);
    for (int i = 0; (s->target & CSW_INPUTS) && i < s->pools.xs * dim; i++)
        out[i] += part->slope[i];
}

static void finish(csw_critic *self, float scale, double *dx, double *dy) {
    separable *s = (separable *)self;
    finish_side(s, &s->x, s->pools.xs, s->pools.x, scale, dx);
    finish_side(s, &s->y, s->pools.ys, s->pools.y, scale, dy);
}

static side side_create(const csw_estimator_setup *setup, csw_net_shape shape, size_t rows) {
    side part = {.code = CSW_NEW(setup->arena, float, rows *shape.outputs),
                 .gradient = CSW_NEW(setup->arena, float, rows *shape.outputs),
                 .slope = CSW_NEW(setup->arena, double, rows *shape.dim)};
    part.net = csw_net_create(setup->arena, setup->kernel, shape);
    return part;
}

csw_critic *csw_critic_separable(const csw_estimator_setup *setup, int width) {
    const csw_hidden hidden = csw_hidden_read(setup->config, "estimator.hidden");
    separable *s = CSW_NEW(setup->arena, separable, 1);
    s->critic = (csw_critic){start,    bind,   forward,
                             backward, finish, .tile = TILE_ROWS * csw_max(width, 256)};
    s->kernel = setup->kernel;
    s->size = csw_padded(hidden.width[hidden.depth - 1]);
    s->x = side_create(setup, csw_estimator_x_net(setup, s->size), setup->rows);
    s->y = side_create(setup, csw_estimator_y_net(setup, s->size), 2 * (size_t)setup->rows);
    s->columns = CSW_NEW(setup->arena, float, (size_t)s->size *csw_padded(width));
    s->product = CSW_NEW(setup->arena, float, (size_t)s->critic.tile *CSW_LANES);
    s->critic.network[0] = s->x.net.mlp;
    s->critic.network[1] = s->y.net.mlp;
    return &s->critic;
}
