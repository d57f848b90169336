/* The generator on a discrete latent. A network on finitely many seeds is a table of positions, so
   the table is learned directly, and so are the seeds' probabilities. */
#ifndef CSW_GROW_H
#define CSW_GROW_H

#include "input/input.h"

enum { CSW_GROW_MOST = 32 };

/* With 0 points, it starts at 2 and adds one a round until the gain is within noise. */
csw_input *csw_grow_create(csw_input_setup *setup, int points);

#endif
