/* The capacity of a channel that has a model, between the MI of an input and a dual bound. */
#ifndef CSW_SOLVER_H
#define CSW_SOLVER_H

#include "reference/reference.h"

/* Sets the bracket, the method and the mass points. Leaves them alone, and returns false, where the
   channel has no model or is too large. */
bool csw_solver_run(const csw_channel *channel, csw_reference *reference);

#endif
