#ifndef CSW_STORE_H
#define CSW_STORE_H

enum { CSW_FORMAT_VERSION = 1 };

/* Call it once, before anything else in this folder and before MPI starts. */
void csw_store_start(void);

#endif
