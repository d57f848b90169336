/* Sees one task after another through: from the engine to the result file. */
#ifndef CSW_WORKER_H
#define CSW_WORKER_H

#include "run/engine.h"

typedef struct {
    csw_engine *engine;
    csw_desk *desk; /* the engine's */
    csw_writer *writer;
    int kills;      /* of the current task */
    double stopped; /* when the order to stop was first seen; or 0 */
} csw_worker;

/* Starts on the desk's task. */
void csw_worker_start(csw_worker *worker);
/* Waits for less than a second. True, with a report, when the task has ended. */
bool csw_worker_wait(csw_worker *worker, double seconds, csw_report *report);

/* The life of every rank but 0. */
void csw_worker_serve(csw_worker *worker);

#endif
