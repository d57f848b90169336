/* T = ln W(y | x) - ln q(y): the critic that training aims at, to study an estimator without it. */
#include "estimator/critic.h"

typedef struct {
    csw_critic critic;
    const csw_oracle *oracle;
    int x_dim, y_dim;
    csw_pools pools;
    double *marginal;
} exact;

static void bind(csw_critic *self, csw_pools pools, csw_target target) {
    (void)target;
    exact *e = (exact *)self;
    e->pools = pools;
    for (int i = 0; i < pools.ys; i++)
        e->marginal[i] = e->oracle->marginal(e->oracle->self, pools.y + i * e->y_dim);
}

static void forward(csw_critic *self, const csw_pairs *pairs, float *scores) {
    const exact *e = (const exact *)self;
    for (int r = 0; r < pairs->rows; r++) {
        const int i = pairs->first + r;
        for (int k = 0; k < pairs->width; k++) {
            const double *x = e->pools.x + csw_pairs_partner(pairs, r, k) * e->x_dim;
            *scores++ =
                (float)(e->oracle->conditional(e->oracle->self, x, e->pools.y + i * e->y_dim) -
                        e->marginal[i]);
        }
    }
}

csw_critic *csw_critic_exact(const csw_estimator_setup *setup) {
    exact *e = CSW_NEW(setup->arena, exact, 1);
    *e = (exact){.critic = {.bind = bind, .forward = forward, .tile = 1024},
                 .oracle = setup->oracle,
                 .x_dim = setup->x_dim,
                 .y_dim = setup->y_dim,
                 .marginal = CSW_NEW(setup->arena, double, setup->rows)};
    return &e->critic;
}
