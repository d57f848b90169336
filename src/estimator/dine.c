/* I = D(P || P_X x U) - D(P_Y || U) for a reference law U of Y. The critic gives the first term in
   the Donsker-Varadhan form, and a network S(y) the second:
     dine:  E_P S - ln E_U e^S,              with U uniform on Y's range;
     chi2:  ln(2 E_P e^S - E_U e^2S),        which tends to ln(1 + chi^2(P_Y || U)). That exceeds
            the divergence unless U is close to P_Y, so U is a histogram that follows Y.
   Both read Y clamped to the range of U. */
#include "base/numeric.h"
#include "base/stats.h"
#include "estimator/pair.h"

#include <math.h>

enum { BINS = 96 };

/* One dimension of U. */
typedef struct {
    int bins;
    double edge[BINS + 1], mass[BINS];
} reference;

typedef struct {
    csw_side side;
    bool chi2, whole;
    int dim;
    reference *u;
    double *y;       /* [2 rows][dim]: the clamped batch, then draws from U */
    double *trained; /* the last batch that trained */
    int trained_rows;
    float *out, *d_out; /* [2 rows] */
} second_term;

static void fit_range(second_term *s, reference *u, int n, const double *y) {
    double *sorted = s->y, low = INFINITY, high = -INFINITY;
    const csw_scale scale = csw_scale_fit(n, y, s->dim, sorted);
    for (int i = 0; i < n; i++) {
        sorted[i] = y[i * s->dim];
        low = fmin(low, sorted[i]), high = fmax(high, sorted[i]);
    }
    /* Room for the input to spread as it learns, but none for the outliers of a heavy tail. */
    const double margin = 0.25 * (high - low);
    low = fmax(low - (s->whole && low == 0 ? 0 : margin), scale.centre - 16 * scale.scale);
    high = fmin(high + margin, scale.centre + 16 * scale.scale);
    if (s->whole)
        low = floor(low) - 0.5, high = ceil(high) + 0.5;
    const double step = s->whole ? ceil((high - low) / BINS) : (high - low) / BINS;
    u->bins = s->whole ? (int)ceil((high - low) / step) : BINS;
    for (int b = 0; b <= u->bins; b++)
        u->edge[b] = low + step * b;
    for (int b = 0; b < u->bins; b++)
        u->mass[b] = 1.0 / u->bins;
}

/* Moves this share of U's mass to where the values are. */
static void follow(const second_term *s, int n, const double *y, double share) {
    for (int d = 0; s->chi2 && d < s->dim; d++) {
        reference *u = &s->u[d];
        for (int b = 0; b < u->bins; b++)
            u->mass[b] = (1 - share) * u->mass[b] + share * 1e-3 / u->bins;
        for (int i = 0; i < n; i++)
            u->mass[csw_locate(u->edge, u->bins, y[i * s->dim + d])] += share * (1 - 1e-3) / n;
    }
}

static void start(csw_side *self, const csw_batch *pilot, csw_rng *rng) {
    second_term *s = (second_term *)self;
    for (int d = 0; d < s->dim; d++)
        fit_range(s, &s->u[d], pilot->n, pilot->y + d);
    follow(s, pilot->n, pilot->y, 1);
    csw_net_start(&self->net, rng, pilot->n, pilot->y, 1, 0);
}

static const float *open_pass(csw_side *self, const csw_batch *batch, csw_rng *rng,
                              const double **y) {
    second_term *s = (second_term *)self;
    const int n = batch->n, dim = s->dim;
    const double inset = s->whole ? 0.5 : 0;
    for (int d = 0; d < dim; d++) {
        const reference *u = &s->u[d];
        double below[BINS + 1] = {0};
        for (int b = 0; b < u->bins; b++)
            below[b + 1] = below[b] + u->mass[b];
        for (int i = 0; i < n; i++) {
            /* The first dimension is stratified, which steadies the means under U. */
            const double rank = d ? csw_rng_uniform(rng) : (i + csw_rng_uniform(rng)) / n;
            const double drawn =
                csw_interpolate(below, u->edge, u->bins + 1, rank * below[u->bins]);
            s->y[i * dim + d] =
                csw_clamp(batch->y[i * dim + d], u->edge[0] + inset, u->edge[u->bins] - inset);
            s->y[(n + i) * dim + d] = s->whole ? round(drawn) : drawn;
        }
    }
    csw_net_forward(&self->net, 2 * n, s->y, s->out);
    *y = s->y;
    return NULL;
}

/* Adds the second term, and leaves in d_out the gradient of n times it. */
static void add_term(second_term *s, int n, const csw_terms *terms) {
    double mean = 0;
    for (int i = 0; i < n; i++) {
        const double seen = s->out[i], drawn = exp(fmin(s->out[n + i], 30));
        const double ratio = s->chi2 ? exp(fmin(seen, 30)) : 0;
        terms->a[i] -= s->chi2 ? 0 : seen;
        terms->c[i] = s->chi2 ? 2 * ratio - drawn * drawn : drawn;
        s->d_out[i] = (float)(s->chi2 ? 2 * ratio : 1);
        s->d_out[n + i] = (float)(s->chi2 ? -2 * drawn * drawn : -drawn);
        mean += terms->c[i] / n;
    }
    for (int i = s->chi2 ? 0 : n; i < 2 * n; i++)
        s->d_out[i] /= (float)(s->chi2 ? fmax(mean, 1) : mean);
}

static void close_pass(csw_side *self, const csw_batch *batch, csw_target target,
                       const float *d_offset, const csw_terms *terms) {
    (void)d_offset;
    second_term *s = (second_term *)self;
    const int n = batch->n;
    add_term(s, n, terms);
    if (target & CSW_WEIGHTS) {
        csw_net_backward(&self->net, 2 * n, s->y, s->d_out, CSW_WEIGHTS, NULL);
        for (int i = 0; i < n * s->dim; i++)
            s->trained[i] = s->y[i];
        s->trained_rows = n;
    }
    if (target & CSW_INPUTS) {
        for (int i = 0; i < n; i++)
            s->d_out[i] = -s->d_out[i];
        csw_net_backward(&self->net, n, s->y, s->d_out, CSW_INPUTS, terms->dy);
        for (int i = 0; i < n * s->dim; i++)
            terms->dy[i] = s->y[i] == batch->y[i] ? terms->dy[i] : 0;
    }
}

static void adapt(csw_side *self, double cooling) {
    const second_term *s = (const second_term *)self;
    follow(s, s->trained_rows, s->trained, 0.02 * cooling);
}

static csw_side *create(const csw_estimator_setup *setup, bool chi2) {
    csw_arena *arena = setup->arena;
    csw_net_shape shape = csw_estimator_y_net(setup, 1);
    shape.knots = setup->y_whole ? shape.knots : 0; /* its slope steers the input: keep it smooth */
    second_term *s = CSW_NEW(arena, second_term, 1);
    *s = (second_term){
        .side = {start, open_pass, close_pass, adapt, .lag = 0.7, .c_sign = chi2 ? -1 : 1},
        .chi2 = chi2,
        .whole = setup->y_whole,
        .dim = setup->y_dim,
        .u = CSW_STATE(arena, reference, setup->y_dim),
        .y = CSW_NEW(arena, double, 2 * (size_t)setup->rows * setup->y_dim),
        .trained = CSW_NEW(arena, double, (size_t)setup->rows * setup->y_dim),
        .out = CSW_NEW(arena, float, 2 * (size_t)setup->rows),
        .d_out = CSW_NEW(arena, float, 2 * (size_t)setup->rows)};
    s->side.net = csw_net_create(arena, setup->kernel, shape);
    return &s->side;
}

static csw_side *dine_create(const csw_estimator_setup *setup) {
    return create(setup, false);
}

static csw_side *chi2_create(const csw_estimator_setup *setup) {
    return create(setup, true);
}

const csw_pair_type csw_estimator_dine = {
    CSW_PAIR_TYPE("dine",
                  "DV(P || P_X x U) - DV(P_Y || U), with U uniform. Not a bound. "
                  "Ceiling: about ln(pairs in a batch)",
                  &csw_param_learned_critic, CSW_PAIR_KEYS),
    csw_row_dv, .log_mean = true, .side = dine_create};

const csw_pair_type csw_estimator_chi2 = {
    CSW_PAIR_TYPE("chi2",
                  "DV(P || P_X x U) - ln(1 + chi^2(P_Y || U)), with U fitted to Y. Not a bound, "
                  "since chi^2 is learned. Ceiling: about ln(pairs in a batch)",
                  &csw_param_learned_critic, CSW_PAIR_KEYS),
    csw_row_dv, .log_mean = true, .side = chi2_create};
