/* What the master asks of a worker, and what it hears back. Both travel as bytes. */
#ifndef CSW_TASK_H
#define CSW_TASK_H

#include "store/writer.h"

typedef struct {
    csw_address address; /* of the row to fill */
    uint64_t text_id;    /* of the setup or the point */
    csw_bracket bracket; /* of a job's channel */
    char input[sizeof((csw_result *)0)->input];
    char text[CSW_MAX_TEXT + 1]; /* is sent and copied only up to its NUL */
} csw_task;

size_t csw_task_size(const csw_task *task);

typedef enum {
    CSW_TASK_FINISHED, /* its row is stored, whatever the status */
    CSW_TASK_INTERRUPTED,
    CSW_TASK_FAILED /* and so has the run */
} csw_task_end;

typedef struct {
    csw_task_end end;
    csw_address address;
    bool stopping; /* the worker has been told to stop */
    csw_outcome outcome;
    csw_bracket bracket;
    csw_error error; /* of a failure; otherwise a warning, or empty */
} csw_report;

#endif
