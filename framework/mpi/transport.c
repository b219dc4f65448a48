#include "mpi/transport.h"

#include "common/minmax.h"

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum { LENGTH_TAG, BYTES_TAG, MAX_CHUNK_SIZE = 1 << 30 };

void transport_send_message(int rank, const Message *message) {
    char *bytes = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&bytes, &length);
    if (file)
        message_serialize(file, message);
    if (!file || ferror(file) || fclose(file) != 0)
        exit_out_of_memory();
    MPI_Send(&length, sizeof length, MPI_BYTE, rank, LENGTH_TAG, MPI_COMM_WORLD);
    for (size_t offset = 0; offset < length; offset += MAX_CHUNK_SIZE)
        MPI_Send(bytes + offset, (int)min_size(MAX_CHUNK_SIZE, length - offset), MPI_BYTE, rank,
                 BYTES_TAG, MPI_COMM_WORLD);
    free(bytes);
}

int transport_poll_message(Message *message) {
    MPI_Status status;
    int is_pending;
    size_t length;
    MPI_Iprobe(MPI_ANY_SOURCE, LENGTH_TAG, MPI_COMM_WORLD, &is_pending, &status);
    if (!is_pending)
        return NO_RANK;
    int rank = status.MPI_SOURCE;
    MPI_Recv(&length, sizeof length, MPI_BYTE, rank, LENGTH_TAG, MPI_COMM_WORLD, &status);
    char *bytes = NEW(&message->arena, char, length);
    for (size_t offset = 0; offset < length; offset += MAX_CHUNK_SIZE)
        MPI_Recv(bytes + offset, (int)min_size(MAX_CHUNK_SIZE, length - offset), MPI_BYTE, rank,
                 BYTES_TAG, MPI_COMM_WORLD, &status);
    FILE *file = fmemopen(bytes, length, "r");
    if (!file || !message_deserialize(file, message))
        exit_out_of_memory();
    fclose(file);
    arena_release(&message->arena, bytes);
    return rank;
}

void transport_back_off(size_t idle_count) {
    nanosleep(&(struct timespec){0, 10000 * (long)min_size(idle_count + 1, 200)}, nullptr);
}
