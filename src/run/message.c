#include "run/message.h"

#include "base/stats.h"
#include "base/system.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

struct csw_outbox {
    int ranks;
    MPI_Request *requests;
    void **copies;
};

static void await(MPI_Request *request) {
    const double start = csw_clock_seconds();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        csw_sleep(csw_message_nap(start, 0.02));
}

csw_outbox *csw_outbox_create(int ranks) {
    csw_outbox *box = csw_resize(NULL, 1, sizeof *box);
    *box = (csw_outbox){ranks, csw_resize(NULL, ranks, sizeof(MPI_Request)),
                        csw_resize(NULL, ranks, sizeof(void *))};
    for (int rank = 0; rank < ranks; rank++) {
        box->requests[rank] = MPI_REQUEST_NULL;
        box->copies[rank] = NULL;
    }
    return box;
}

void csw_outbox_free(csw_outbox *box) {
    for (int rank = 0; rank < box->ranks; rank++) {
        await(&box->requests[rank]);
        free(box->copies[rank]);
    }
    free(box->requests);
    free(box->copies);
    free(box);
}

void csw_message_send(csw_outbox *box, int rank, csw_tag tag, const void *bytes, size_t size) {
    await(&box->requests[rank]);
    box->copies[rank] = memcpy(csw_resize(box->copies[rank], size, 1), bytes, size);
    MPI_Isend(box->copies[rank], (int)size, MPI_BYTE, rank, (int)tag, MPI_COMM_WORLD,
              &box->requests[rank]);
}

bool csw_message_peek(csw_envelope *envelope) {
    MPI_Status status;
    int waiting = 0;
    /* A message that one call takes off the network may only be seen by the next. */
    for (int look = 0; look < 2 && !waiting; look++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, &status);
    if (waiting) {
        *envelope = (csw_envelope){.source = status.MPI_SOURCE, .tag = (csw_tag)status.MPI_TAG};
        MPI_Get_count(&status, MPI_BYTE, &envelope->size);
    }
    return waiting;
}

void csw_message_receive(const csw_envelope *envelope, void *bytes) {
    MPI_Recv(bytes, envelope->size, MPI_BYTE, envelope->source, (int)envelope->tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}

void csw_message_broadcast(void *bytes, size_t size) {
    MPI_Request request;
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    await(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* returns at once; shows clang-tidy that it is over */
}

double csw_message_nap(double since, double longest) {
    return csw_clamp(0.1 * (csw_clock_seconds() - since), 50e-6, longest);
}
