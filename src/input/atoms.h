/* An input on finitely many points, whose probabilities and positions may be learned. The body of
   `grid`, the constellations and the discrete `ndt`. */
#ifndef CSW_ATOMS_H
#define CSW_ATOMS_H

#include "input/cells.h"

typedef struct {
    csw_input input;
    csw_input_ops ops;
    bool rigid;       /* in a round that moves, the atoms only scale together */
    double *position; /* [most][dim] */
    double *momentum, *anchor, *mobility, *pull;
} csw_atoms;

/* A block of `size` bytes that starts with a csw_atoms. It learns unless `fixed`. */
void *csw_atoms_alloc(const csw_input_setup *setup, size_t size, const char *name, int most,
                      bool fixed);
/* Takes up the first `count` of `position` and of the cells' probabilities, which need not sum to
   1, and makes them meet the constraints. Set the round first. */
void csw_atoms_adopt(csw_atoms *atoms, int count);
/* Equal probabilities on the first `count` of `position`. */
void csw_atoms_adopt_equal(csw_atoms *atoms, int count);
/* One atom for each label of the constraint. */
csw_input *csw_atoms_of_labels(const csw_input_setup *setup, const char *name, bool fixed);

/* Drops atoms that have faded and merges those that have met, in place. Returns the count left. */
int csw_atoms_tidy(const csw_input *input, int count, double *position, double *probability);

#endif
