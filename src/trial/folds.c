#include "trial/folds.h"

#include "trial/outliers.h"

#include <string.h>

enum { STOPPING_SHARE = 7 }; /* one in this many of the training rows */

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    const csw_folds *folds = self;
    const int part = folds->part, dim = folds->sampler.y_dim;
    for (int i = 0; i < n; i++) {
        const int label = (int)x[i];
        const int at = folds->first[part][label] + csw_rng_below(rng, folds->count[part][label]);
        memcpy(y + i * dim, folds->y + (size_t)folds->row[part][at] * dim, sizeof *y * dim);
    }
}

csw_folds *csw_folds_create(csw_arena *arena, const csw_channel *channel, csw_rng rng) {
    const csw_measurements *data = channel->measurements;
    csw_folds *folds = CSW_NEW(arena, csw_folds, 1);
    *folds = (csw_folds){.sampler = channel->sampler,
                         .data = data,
                         .y = csw_outliers_draw_in(arena, data, channel->sampler.y_dim),
                         .fold = -1,
                         .rank = CSW_NEW(arena, int, data->rows)};
    folds->sampler.self = folds;
    folds->sampler.sample = sample;
    for (int part = 0; part < CSW_PARTS; part++) {
        folds->row[part] = CSW_NEW(arena, int, data->rows);
        folds->first[part] = CSW_NEW(arena, int, channel->sampler.constraint[0].labels);
        folds->count[part] = CSW_NEW(arena, int, channel->sampler.constraint[0].labels);
    }
    for (int row = 0, first = 0; row < data->rows; row++) { /* the rows come sorted by label */
        first = data->label[row] == data->label[first] ? first : row;
        const int other = first + csw_rng_below(&rng, row - first + 1);
        folds->rank[row] = folds->rank[other];
        folds->rank[other] = row - first;
    }
    return folds;
}

void csw_folds_choose(csw_folds *folds, int fold, csw_part part) {
    folds->part = part;
    if (fold == folds->fold)
        return;
    folds->fold = fold;
    int filled[CSW_PARTS] = {0};
    for (int each = 0; each < CSW_PARTS; each++)
        memset(folds->count[each], 0, sizeof(int) * folds->sampler.constraint[0].labels);
    for (int row = 0; row < folds->data->rows; row++) {
        const int rank = folds->rank[row], label = folds->data->label[row];
        const int turn = (rank + CSW_FOLDS - fold) % CSW_FOLDS;
        const int training = rank / CSW_FOLDS * (CSW_FOLDS - 1) + turn - 1;
        const csw_part to = turn == 0                        ? CSW_HELD_OUT
                            : training % STOPPING_SHARE == 0 ? CSW_STOPPING
                                                             : CSW_FITTING;
        if (folds->count[to][label]++ == 0)
            folds->first[to][label] = filled[to];
        folds->row[to][filled[to]++] = row;
    }
}
