/* From probabilities on a grid to a few atoms in the right places. */
#ifndef CSW_MASS_POINTS_H
#define CSW_MASS_POINTS_H

#include "reference/weights.h"

/* Rising atoms that meet the constraints, or none where more than `most` are needed. No atom stands
   for a stretch of the grid that is more than `width` standard deviations of the output wide. */
csw_atoms csw_mass_points_find(csw_arena *arena, const csw_weights *grid, double width, int most);

#endif
