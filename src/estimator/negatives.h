/* Which values of x each y is paired with, to stand for the product of the marginals. */
#ifndef CSW_NEGATIVES_H
#define CSW_NEGATIVES_H

#include "estimator/critic.h"

enum { CSW_STRATA = 16, CSW_FINAL_STRATA = 32 };

/* As `count`, beside a number of derangements. */
enum { CSW_ALL_PAIRS = -1, CSW_STRATIFIED = -2 };

typedef struct {
    int n, width;
    bool dense;        /* every x, in order */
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

csw_negatives csw_negatives_create(csw_arena *arena, int rows, int width, int tile);
/* The most columns that a count gives. */
int csw_negatives_width(int count, int n, bool final);

/* Plans for a batch. With `others`, [n][y_dim], the rows are those values instead of the batch's y.
 */
void csw_negatives_plan(csw_negatives *negatives, int count, bool final, const csw_batch *batch,
                        int x_dim, int y_dim, const double *others);
/* The partners of these rows, counted from 0. In a dense plan, row i must skip column i unless
   `own` is set. */
csw_pairs csw_negatives_draw(csw_negatives *negatives, csw_rng *rng, int first, int rows);

#endif
