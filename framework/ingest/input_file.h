/* Implements iolens_input: an input opened for a plugin. */
#ifndef IOLENS_INGEST_INPUT_FILE_H
#define IOLENS_INGEST_INPUT_FILE_H

#include "ingest/discover.h"

typedef struct {
    iolens_input input; /* Must be first: `read` casts it to InputFile. */
    int fd;
    /* The first bytes, buffered. Most logs fit entirely, so they need one read call. */
    const unsigned char *head;
    size_t head_length;
    bool read_failed; /* A system call failed, even if the plugin ignored the error. */
} InputFile;

/* Opens the file and starts readahead, so that disk waits overlap. The next input_file_open takes
 * ownership of the descriptor; otherwise input_cancel_prefetch closes it. */
void input_prefetch(Input *input);
void input_cancel_prefetch(Input *input);

/* Call input_file_close regardless of the status. `file` is valid until the call of `host` ends. */
iolens_status input_file_open(InputFile *file, iolens_host *host, Input *input);
void input_file_close(InputFile *file);

/* Returns a non-zero hash of the first bytes. */
uint64_t input_file_hash_head(const InputFile *file);

/* Hashes the file name, the length, and the first and last bytes. */
iolens_status input_file_compute_fingerprint(const InputFile *file, iolens_host *host,
                                             uint64_t *fingerprint);

#endif
