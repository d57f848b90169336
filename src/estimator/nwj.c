/* The form of Nguyen, Wainwright and Jordan:   I >= E_P T - E_Q e^T + 1.   tuba puts T - ln a(y)
   for T, with a learned a. */
#include "estimator/pair.h"

static csw_row row(double score, double mean, int k) {
    (void)k;
    return (csw_row){.a = score - mean + 1, .b = 1, .by_score = 1, .by_mean = -1};
}

typedef struct {
    csw_side side;
    float *log_a;
} baseline;

static void baseline_start(csw_side *self, const csw_batch *pilot, csw_rng *rng) {
    csw_net_start(&self->net, rng, pilot->n, pilot->y, 1, 0);
}

static const float *baseline_open(csw_side *self, const csw_batch *batch, csw_rng *rng,
                                  const double **y) {
    (void)rng;
    csw_net_forward(&self->net, batch->n, *y, ((baseline *)self)->log_a);
    return ((baseline *)self)->log_a;
}

static void baseline_close(csw_side *self, const csw_batch *batch, csw_target target,
                           const float *d_offset, const csw_terms *terms) {
    if (target)
        csw_net_backward(&self->net, batch->n, batch->y, d_offset, target, terms->dy);
}

static csw_side *baseline_create(const csw_estimator_setup *setup) {
    csw_net_shape shape = csw_estimator_y_net(setup, 1);
    shape.hidden = (csw_hidden){1, {16}};
    shape.knots = setup->y_whole ? shape.knots : 0;
    baseline *b = CSW_NEW(setup->arena, baseline, 1);
    b->side = (csw_side){baseline_start, baseline_open, baseline_close,
                         .net = csw_net_create(setup->arena, setup->kernel, shape)};
    b->log_a = CSW_NEW(setup->arena, float, setup->rows);
    return &b->side;
}

const csw_pair_type csw_estimator_nwj = {
    CSW_PAIR_TYPE("nwj",
                  "E_P T - E_Q e^T + 1. A lower bound, read without bias but with a heavy tail. "
                  "Ceiling: about ln(pairs in a batch)",
                  &csw_param_critic, CSW_PAIR_KEYS),
    .row = row};

const csw_pair_type csw_estimator_tuba = {
    CSW_PAIR_TYPE("tuba",
                  "nwj of T - ln a(y), with a learned. A lower bound, read without bias but with a "
                  "heavy tail. Ceiling: about ln(pairs in a batch)",
                  &csw_param_critic, CSW_PAIR_KEYS),
    .row = row, .side = baseline_create};

const csw_pair_type csw_estimator_js = {
    CSW_PAIR_TYPE("js",
                  "nwj, with T trained by logistic loss. A lower bound, read without bias but with "
                  "a heavy tail. Ceiling: about ln(pairs in a batch)",
                  &csw_param_critic, CSW_PAIR_KEYS),
    .row = row, .logistic = true};
