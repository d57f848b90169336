/* Which values of x each y is paired with, to stand for the product of the marginals. */
#ifndef CSW_NEGATIVES_H
#define CSW_NEGATIVES_H

#include "estimator/critic.h"

enum { CSW_STRATA = 16, CSW_FINAL_STRATA = 32 };

/* As `count`, beside a number of derangements. */
enum { CSW_ALL_PAIRS = -1, CSW_STRATIFIED = -2 };

typedef struct {
    int n, width;
    bool dense; /* every x */
    bool sorts; /* a dense row goes by rising x, so that neighbouring pairs leave the same units
                   dead */
    bool stratified;   /* by distance in rank from the row's own x */
    bool own;          /* a row's own x counts too, since the row is independent of it */
    int *order, *rank; /* [n]: the samples by rising x, and the inverse */
    int *centre;       /* [n]: the sample whose x each row is about */
    int *start;        /* [width + 1]: offsets at which the strata begin */
    float *weight;     /* [width]: the share of all pairs that each column stands for */
    int *partner;
    float *keys;
    unsigned *scratch;
} csw_negatives;

csw_negatives csw_negatives_create(csw_arena *arena, int rows, int width, int tile, bool sorts);
/* The most columns that a count gives. */
int csw_negatives_width(int count, int n, bool final);

/* Plans for a batch. With `others`, [n][y_dim], the rows are those values instead of the batch's y.
 */
void csw_negatives_plan(csw_negatives *negatives, int count, bool final, const csw_batch *batch,
                        int x_dim, int y_dim, const double *others);
/* The partners of these rows, counted from 0. */
csw_pairs csw_negatives_draw(csw_negatives *negatives, csw_rng *rng, int first, int rows);

/* The column that pairs row i with its own x and must be left out, or -1. */
static inline int csw_negatives_skipped(const csw_negatives *negatives, int i) {
    return !negatives->dense || negatives->own ? -1 : negatives->sorts ? negatives->rank[i] : i;
}

#endif
