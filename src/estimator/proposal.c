/* I >= E[ln q(x_0 | y) - ln p(x_0) + T(x_0, y) - ln mean over k = 0..K of e^T(x_k, y)],
   with x_1 .. x_K drawn from q. The proposal q is fitted by likelihood. A small critic T mends what
   it misses, and rules out draws where p is 0. */
#include "base/stats.h"
#include "estimator/known_prior.h"
#include "estimator/mixture.h"

#include <math.h>

enum { COMPONENTS = 4, TILE = 384 };
static const float RULED_OUT = -1e4F;

typedef struct {
    csw_estimator estimator;
    const csw_input *input;
    const csw_oracle *oracle;
    csw_mixture q;
    csw_mlp *critic;
    int count[2], x_dim, y_dim;
    float *typical_log_p;
    /* [rows][K + 1]: the sample first, then the draws. */
    float *residual, *log_q, *log_p, *score, *d_score;
    double *x;
} proposal;

static int features(const proposal *p) {
    return p->x_dim + p->y_dim + 2;
}

static void start(csw_estimator *self, const csw_batch *pilot, csw_rng *rng) {
    proposal *p = (proposal *)self;
    csw_mixture_start(&p->q, rng, pilot->n, pilot->y, pilot->x);
    csw_mlp_start(p->critic, rng, features(p), features(p), 1, 0);
    const int n = csw_min(pilot->n, TILE);
    p->input->ops->log_density(p->input, n, pilot->x, p->log_p);
    *p->typical_log_p = 0;
    for (int i = 0; i < n; i++)
        *p->typical_log_p += p->log_p[i] / (float)n;
}

static void propose(proposal *p, const double *x, csw_rng *rng, int rows, int each) {
    const int dim = p->x_dim;
    for (int r = 0; r < rows; r++) {
        float *residual = p->residual + r * each * dim;
        double *candidate = p->x + r * each * dim;
        csw_mixture_whiten(&p->q, r, x + r * dim, residual);
        csw_mixture_draw(&p->q, r, rng, each - 1, residual + dim);
        csw_mixture_restore(&p->q, r, each - 1, residual + dim, candidate + dim);
        for (int d = 0; d < dim; d++)
            candidate[d] = x[r * dim + d];
    }
    csw_mixture_log_density(&p->q, rows, each, p->residual, p->log_q);
    p->input->ops->log_density(p->input, rows * each, p->x, p->log_p);
}

/* T from the residual, y, ln q and ln p. The best T is ln p - ln q + ln W. */
static void score_learned(proposal *p, const double *y, int rows, int each) {
    csw_mlp *mlp = p->critic;
    const int count = rows * each;
    for (int d = 0; d < p->x_dim; d++)
        for (int at = 0; at < count; at++)
            csw_mlp_feature(mlp, d)[at] =
                p->residual[at * p->x_dim] < CSW_AT_WALL ? p->residual[at * p->x_dim + d] : 0;
    for (int d = 0; d < p->y_dim; d++) {
        float *to = csw_mlp_feature(mlp, p->x_dim + d);
        for (int r = 0; r < rows; r++) {
            const float value =
                (float)csw_scale_apply(p->q.whitener.source[d], y[r * p->y_dim + d]);
            for (int k = 0; k < each; k++)
                *to++ = value;
        }
    }
    float *log_q = csw_mlp_feature(mlp, features(p) - 2), *log_p = log_q + mlp->rows;
    const float typical_log_q = -1.42F * (float)p->x_dim, typical_log_p = *p->typical_log_p;
    for (int at = 0; at < count; at++) {
        const bool at_wall =
            p->residual[at * p->x_dim] >= CSW_AT_WALL; /* set apart from the rest */
        log_q[at] = at_wall ? 4 : p->log_q[at] - typical_log_q;
        log_p[at] = p->log_p[at] > -INFINITY && !at_wall ? p->log_p[at] - typical_log_p : 0;
    }
    for (int f = 0; f < features(p); f++)
        mlp->kernel->squash(count, CSW_KNEE, csw_mlp_feature(mlp, f), NULL);
    const float *out = csw_mlp_forward(mlp, count);
    for (int at = 0; at < count; at++)
        p->score[at] = p->log_p[at] > -INFINITY ? out[at] : RULED_OUT;
}

static void score_exact(proposal *p, const double *y, int rows, int each) {
    for (int at = 0; at < rows * each; at++)
        p->score[at] =
            p->log_p[at] > -INFINITY
                ? p->log_p[at] - p->log_q[at] +
                      (float)p->oracle->conditional(p->oracle->self, p->x + at * p->x_dim,
                                                    y + at / each * p->y_dim)
                : RULED_OUT;
}

/* Adds T(x_0) - ln mean e^T to each row's term, and leaves its weighted gradient in d_score. */
static void correct(proposal *p, int rows, int each, const float *weight, bool train, double *a) {
    for (int r = 0; r < rows; r++) {
        float *score = p->score + r * each, most = score[0];
        for (int k = 1; k < each; k++)
            most = score[k] > most ? score[k] : most;
        for (int k = 0; k < each; k++)
            score[k] -= most;
    }
    p->critic->kernel->exp(rows * each, p->score, 0, p->d_score);
    for (int r = 0; r < rows; r++) {
        float *d_score = p->d_score + r * each, total = 0;
        for (int k = 0; k < each; k++)
            total += d_score[k];
        a[r] += p->score[r * each] - log(total / (double)each);
        for (int k = 0; train && k < each; k++)
            d_score[k] *= -weight[r] / total;
        d_score[0] += weight[r];
    }
}

static void pass(csw_estimator *self, const csw_batch *batch, csw_rng *rng, csw_pass flags,
                 const csw_terms *terms) {
    proposal *p = (proposal *)self;
    const int each = 1 + p->count[(flags & CSW_FINAL) != 0];
    const int most = csw_min(p->q.rows, csw_max(1, TILE / each));
    const double gain = csw_whitener_log_gain(&p->q.whitener);
    const bool train = flags & CSW_TRAIN;
    for (int first = 0; first < batch->n; first += most) {
        const int rows = csw_min(most, batch->n - first);
        const double *y = batch->y + first * p->y_dim;
        csw_mixture_condition(&p->q, rows, y);
        propose(p, batch->x + first * p->x_dim, rng, rows, each);
        for (int r = 0; r < rows; r++)
            terms->a[first + r] = gain + p->log_q[r * each] - p->log_p[r * each];
        if (train)
            csw_mixture_backward(&p->q, rows, each, p->residual, batch->weight + first);
        if (each == 1)
            continue;
        (p->oracle ? score_exact : score_learned)(p, y, rows, each);
        correct(p, rows, each, batch->weight + first, train, terms->a + first);
        if (train && !p->oracle)
            csw_mlp_backward(p->critic, rows * each, p->d_score, CSW_WEIGHTS);
    }
}

static void ascend(csw_estimator *self, double lr, double cooling) {
    csw_mlp_ascend(((proposal *)self)->q.net.mlp, lr * cooling);
    csw_mlp_ascend(((proposal *)self)->critic, lr * cooling);
}

csw_estimator *csw_proposal_create(const csw_estimator_setup *setup, int negatives,
                                   int final_negatives) {
    csw_arena *arena = setup->arena;
    const size_t values = csw_max(TILE, 1 + csw_max(negatives, final_negatives));
    proposal *p = CSW_NEW(arena, proposal, 1);
    *p = (proposal){.estimator = {start, pass, ascend, .explores = true},
                    .input = setup->input,
                    .oracle = setup->oracle,
                    .count = {negatives, final_negatives},
                    .x_dim = setup->x_dim,
                    .y_dim = setup->y_dim,
                    .typical_log_p = CSW_STATE(arena, float, 1),
                    .residual = CSW_NEW(arena, float, values * setup->x_dim),
                    .log_q = CSW_NEW(arena, float, values),
                    .log_p = CSW_NEW(arena, float, values),
                    .score = CSW_NEW(arena, float, values),
                    .d_score = CSW_NEW(arena, float, values),
                    .x = CSW_NEW(arena, double, values * setup->x_dim)};
    const csw_net_shape shape = csw_estimator_y_net(setup, 0);
    p->q = csw_mixture_create(arena, setup->kernel, shape, setup->x_dim,
                              COMPONENTS + setup->input->walls, (int)values);
    p->q.walls = setup->input->walls;
    p->q.wall = setup->input->wall;
    csw_hidden half = shape.hidden; /* it runs K + 1 times for each sample */
    for (int l = 0; l < half.depth; l++)
        half.width[l] = (half.width[l] + 1) / 2;
    p->critic = csw_mlp_create(arena, setup->kernel, features(p), half, 1, (int)values);
    return &p->estimator;
}
