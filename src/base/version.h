#ifndef CSW_VERSION_H
#define CSW_VERSION_H

/* The release, then "+" and a checksum of the source, so that an edited copy is told apart. */
extern const char csw_version[];

#endif
