/* Critics T(x, y), scored on pairs from two pools a tile at a time. */
#ifndef CSW_CRITIC_H
#define CSW_CRITIC_H

#include "estimator/estimator.h"

typedef struct {
    int xs, ys;
    const double *x, *y;
} csw_pools;

/* Each of `rows` consecutive values of y, paired with `width` values of x. */
typedef struct {
    int first, rows, width;
    const int *partner; /* [rows][width]; NULL for the whole pool in order */
    bool sorted;        /* a row is the whole pool, by rising x */
} csw_pairs;

typedef struct csw_critic csw_critic;

/* The first member of every critic. One with nothing to learn has only `bind` and `forward`. */
struct csw_critic {
    void (*start)(csw_critic *self, const csw_batch *pilot, csw_rng *rng);
    /* Begins a pass. The pools must outlive it. `target` is 0 if no gradient will be wanted. */
    void (*bind)(csw_critic *self, csw_pools pools, csw_target target);
    /* Fills scores[rows][width]. */
    void (*forward)(csw_critic *self, const csw_pairs *pairs, float *scores);
    /* Follows the forward pass of the same pairs. */
    void (*backward)(csw_critic *self, const csw_pairs *pairs, const float *d_scores);
    /* Ends a pass: scales what it gathered, and adds the slopes of the first xs rows to dx, dy. */
    void (*finish)(csw_critic *self, float scale, double *dx, double *dy);
    int tile; /* pairs that suit one call; a single row may be longer */
    csw_mlp *network[2];
};

/* For pools of up to setup->rows values of x and twice as many of y, and rows of up to `width`. */
csw_critic *csw_critic_joint(const csw_estimator_setup *setup, int width);
csw_critic *csw_critic_separable(const csw_estimator_setup *setup, int width);
csw_critic *csw_critic_exact(const csw_estimator_setup *setup);

static inline int csw_pairs_partner(const csw_pairs *pairs, int row, int column) {
    return pairs->partner ? pairs->partner[row * pairs->width + column] : column;
}

#endif
