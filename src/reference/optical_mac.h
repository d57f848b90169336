#ifndef CSW_OPTICAL_MAC_H
#define CSW_OPTICAL_MAC_H

#include "reference/bounds.h"

/* On the sum capacity of Y = X1 + X2 + Z, for X >= 0 under mean and peak limits. */
csw_bounds csw_optical_mac_bounds(const csw_channel *channel);

#endif
