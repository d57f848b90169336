/* Computes a rank's tasks in a child process. The rank stays free to answer messages, and outlives
   a job that crashes. */
#ifndef CSW_ENGINE_H
#define CSW_ENGINE_H

#include "run/compute.h"

typedef struct csw_engine csw_engine;

/* Call it before MPI starts, since forking later is unsafe. From then on, SIGUSR1 and SIGUSR2 set
   the desk's `stop`. */
csw_status csw_engine_create(csw_engine **created, csw_error *error);
void csw_engine_free(csw_engine *engine);

csw_desk *csw_engine_desk(csw_engine *engine);
/* Starts on the desk's task. */
void csw_engine_start(csw_engine *engine);

typedef enum {
    CSW_ENGINE_BUSY,
    CSW_ENGINE_ANSWERED, /* the desk holds the answer */
    CSW_ENGINE_CRASHED,  /* by the task's own doing; the desk's error says how */
    CSW_ENGINE_KILLED,   /* from outside; likewise */
    CSW_ENGINE_LOST      /* and no other can be started */
} csw_engine_state;

csw_engine_state csw_engine_wait(csw_engine *engine, double seconds);
/* Kills the task. */
void csw_engine_abandon(csw_engine *engine);

#endif
