/* Cross-fitting for a channel known only from measurements. Each fold of the rows is scored by a
   model that the other folds trained, and a share of those is kept back to say when to stop. */
#ifndef CSW_FOLDS_H
#define CSW_FOLDS_H

#include "channel/channel.h"

enum { CSW_FOLDS = 5 };

typedef enum { CSW_FITTING, CSW_STOPPING, CSW_HELD_OUT, CSW_PARTS } csw_part;

typedef struct {
    csw_sampler sampler; /* draws from the chosen part of the chosen fold */
    const csw_measurements *data;
    const double *y; /* the outputs, with outliers drawn in */
    int fold;
    csw_part part;
    int *rank;             /* [rows]: each row's place in a shuffle of its label's rows */
    int *row[CSW_PARTS];   /* by label */
    int *first[CSW_PARTS]; /* [labels] */
    int *count[CSW_PARTS];
} csw_folds;

csw_folds *csw_folds_create(csw_arena *arena, const csw_channel *channel, csw_rng rng);
void csw_folds_choose(csw_folds *folds, int fold, csw_part part);

#endif
