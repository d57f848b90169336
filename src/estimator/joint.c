/* T = MLP(x, y, residual), where the residual is that of y after a linear fit on x, whitened. At
   high SNR all that matters is in the residual, which a network would struggle to form itself. */
#include "base/stats.h"
#include "estimator/critic.h"

#include <math.h>
#include <string.h>

/* The features of one pool, [feature][rows]: its own values, then its term of the residual. */
typedef struct {
    int dim, rows;
    float *value, *slope, *gradient;
    double *term;
} side;

typedef struct {
    csw_critic critic;
    csw_mlp *mlp;
    csw_whitener whitener;
    int residuals; /* 0 with whitening off */
    side x, y;
    float *residual_slope; /* [residuals][mlp->rows] */
    csw_pools pools;
    csw_target target;
} joint;

static void start(csw_critic *self, const csw_batch *pilot, csw_rng *rng) {
    joint *j = (joint *)self;
    const int features = j->x.dim + j->y.dim + j->residuals;
    /* What it has learned holds for a new round, unless the input's scale has changed much. */
    const double scale = csw_scale_fit(pilot->n, pilot->x, j->x.dim, j->whitener.scratch).scale;
    if (j->mlp->state->steps > 0 &&
        (!j->residuals || fabs(log(scale / j->whitener.source->scale)) < 0.7))
        return;
    if (j->residuals)
        csw_whitener_fit(&j->whitener, pilot->n, pilot->x, pilot->y);
    csw_mlp_start(j->mlp, rng, features, features, 1, 0.1);
}

static void bind_side(joint *j, side *s, int n, const double *values, const csw_scale *scale) {
    for (int d = 0; d < s->dim; d++) {
        float *value = s->value + (size_t)d * s->rows;
        for (int i = 0; i < n; i++)
            value[i] = (float)csw_scale_apply(scale[d], values[i * s->dim + d]);
        if (j->residuals)
            j->mlp->kernel->squash(n, CSW_KNEE, value, s->slope + (size_t)d * s->rows);
    }
    for (int f = 0; (j->target & CSW_INPUTS) && f < s->dim + j->residuals; f++)
        memset(s->gradient + (size_t)f * s->rows, 0, sizeof(float) * n);
}

static void bind(csw_critic *self, csw_pools pools, csw_target target) {
    joint *j = (joint *)self;
    j->pools = pools;
    j->target = target;
    bind_side(j, &j->x, pools.xs, pools.x, j->whitener.source);
    bind_side(j, &j->y, pools.ys, pools.y, j->whitener.target);
    for (size_t t = 0; t < (size_t)j->residuals; t++) {
        for (int i = 0; i < pools.xs; i++)
            j->x.term[t * j->x.rows + i] =
                csw_whitener_prediction(&j->whitener, (int)t, pools.x + i * j->x.dim);
        for (int i = 0; i < pools.ys; i++)
            j->y.term[t * j->y.rows + i] =
                csw_whitener_target(&j->whitener, (int)t, pools.y + i * j->y.dim);
    }
}

static void forward(csw_critic *self, const csw_pairs *pairs, float *scores) {
    joint *j = (joint *)self;
    const int rows = pairs->rows, width = pairs->width, count = rows * width;
    for (int d = 0; d < j->x.dim; d++) {
        const float *value = j->x.value + (size_t)d * j->x.rows;
        float *to = csw_mlp_feature(j->mlp, d);
        for (int r = 0; r < rows; r++)
            for (int k = 0; k < width; k++)
                *to++ = value[csw_pairs_partner(pairs, r, k)];
    }
    for (int d = 0; d < j->y.dim; d++) {
        const float *value = j->y.value + (size_t)d * j->y.rows + pairs->first;
        float *to = csw_mlp_feature(j->mlp, j->x.dim + d);
        for (int r = 0; r < rows; r++)
            for (int k = 0; k < width; k++)
                *to++ = value[r];
    }
    for (int t = 0; t < j->residuals; t++) {
        const double *predicted = j->x.term + (size_t)t * j->x.rows;
        const double *seen = j->y.term + (size_t)t * j->y.rows + pairs->first;
        float *to = csw_mlp_feature(j->mlp, j->x.dim + j->y.dim + t);
        for (int r = 0; r < rows; r++)
            for (int k = 0; k < width; k++)
                to[r * width + k] = (float)(seen[r] - predicted[csw_pairs_partner(pairs, r, k)]);
        j->mlp->kernel->squash(count, CSW_KNEE, to,
                               j->target & CSW_INPUTS ? j->residual_slope + t * j->mlp->rows
                                                      : NULL);
    }
    j->mlp->gradual = pairs->sorted && j->x.dim == 1;
    memcpy(scores, csw_mlp_forward(j->mlp, count), sizeof(float) * count);
}

/* Adds a feature's gradient to the x or the y that each pair took it from. Either may be NULL. */
static void scatter(const csw_pairs *pairs, const float *gradient, float *to_x, float *to_y) {
    for (int r = 0; r < pairs->rows; r++, gradient += pairs->width) {
        float sum = 0;
        for (int k = 0; to_x && k < pairs->width; k++)
            to_x[csw_pairs_partner(pairs, r, k)] += gradient[k];
        for (int k = 0; to_y && k < pairs->width; k++)
            sum += gradient[k];
        if (to_y)
            to_y[pairs->first + r] += sum;
    }
}

static float *gradient_of(const side *s, int feature) {
    return s->gradient + (size_t)feature * s->rows;
}

static void backward(csw_critic *self, const csw_pairs *pairs, const float *d_scores) {
    joint *j = (joint *)self;
    const int count = pairs->rows * pairs->width;

    csw_mlp_backward(j->mlp, count, d_scores, j->target);
    if (!(j->target & CSW_INPUTS))
        return;
    for (int d = 0; d < j->x.dim; d++)
        scatter(pairs, csw_mlp_feature_gradient(j->mlp, d), gradient_of(&j->x, d), NULL);
    for (int d = 0; d < j->y.dim; d++)
        scatter(pairs, csw_mlp_feature_gradient(j->mlp, j->x.dim + d), NULL, gradient_of(&j->y, d));
    for (int t = 0; t < j->residuals; t++) {
        const float *gradient = csw_mlp_feature_gradient(j->mlp, j->x.dim + j->y.dim + t);
        float *chained = j->residual_slope + t * j->mlp->rows;
        for (int i = 0; i < count; i++)
            chained[i] *= gradient[i];
        scatter(pairs, chained, gradient_of(&j->x, j->x.dim + t), gradient_of(&j->y, j->y.dim + t));
    }
}

/* `map` is [residuals][stride]: what one value adds to each coordinate of the residual, by `sign`.
 */
static void pull_back(const joint *j, const side *s, const csw_scale *scale, const double *map,
                      int stride, double sign, double factor, double *out) {
    for (int d = 0; d < s->dim; d++) {
        for (int i = 0; i < j->pools.xs; i++) {
            double sum = gradient_of(s, d)[i] / scale[d].scale *
                         (j->residuals ? s->slope[(size_t)d * s->rows + i] : 1);
            for (int t = 0; t < j->residuals; t++)
                sum += sign * map[t * stride + d] * gradient_of(s, s->dim + t)[i];
            out[i * s->dim + d] += factor * sum;
        }
    }
}

static void finish(csw_critic *self, float scale, double *dx, double *dy) {
    const joint *j = (const joint *)self;
    const csw_whitener *w = &j->whitener;
    if (j->target & CSW_WEIGHTS)
        csw_mlp_finish_gradient(j->mlp, scale);
    if (j->target & CSW_INPUTS) {
        pull_back(j, &j->x, w->source, w->predict, w->sources + 1, -1, scale, dx);
        pull_back(j, &j->y, w->target, w->whiten, w->targets, 1, scale, dy);
    }
}

static side side_create(csw_arena *arena, int dim, int residuals, size_t rows) {
    return (side){.dim = dim,
                  .rows = (int)rows,
                  .value = CSW_NEW(arena, float, rows *dim),
                  .slope = CSW_NEW(arena, float, rows *dim),
                  .gradient = CSW_NEW(arena, float, rows *(dim + residuals)),
                  .term = CSW_NEW(arena, double, rows *residuals)};
}

csw_critic *csw_critic_joint(const csw_estimator_setup *setup, int width) {
    csw_arena *arena = setup->arena;
    const csw_hidden hidden = csw_hidden_read(setup->config, "estimator.hidden");
    joint *j = CSW_NEW(arena, joint, 1);
    j->critic =
        (csw_critic){start, bind, forward, backward, finish, .tile = csw_mlp_tile_rows(hidden)};
    j->residuals = csw_config_is(setup->config, "estimator.whiten", "true") ? setup->y_dim : 0;
    j->mlp = csw_mlp_create(arena, setup->kernel, setup->x_dim + setup->y_dim + j->residuals,
                            hidden, 1, csw_max(j->critic.tile, width));
    j->whitener = csw_whitener_create(arena, setup->x_dim, setup->y_dim, setup->rows);
    j->x = side_create(arena, setup->x_dim, j->residuals, setup->rows);
    j->y = side_create(arena, setup->y_dim, j->residuals, 2 * (size_t)setup->rows);
    j->residual_slope = CSW_NEW(arena, float, j->residuals * j->mlp->rows);
    j->critic.network[0] = j->mlp;
    return &j->critic;
}
