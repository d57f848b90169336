#include "run/message.h"

#include "base/stats.h"
#include "base/system.h"

#include <mpi.h>

void csw_message_send(int rank, csw_tag tag, const void *bytes, size_t size) {
    MPI_Send(bytes, (int)size, MPI_BYTE, rank, (int)tag, MPI_COMM_WORLD);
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
    const double start = csw_clock_seconds();
    for (int done = 0; !done;) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        if (!done)
            csw_sleep(csw_message_nap(start, 0.02));
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

double csw_message_nap(double since, double longest) {
    return csw_clamp(0.1 * (csw_clock_seconds() - since), 50e-6, longest);
}
