#include "base/version.h"

const char csw_version[] = CSW_VERSION;
