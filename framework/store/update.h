/* Updates a job store from input files. */
#ifndef IOLENS_STORE_UPDATE_H
#define IOLENS_STORE_UPDATE_H

#include "base/console.h"
#include "config/pipeline.h"

/* Reads the new or changed inputs of `entry` and stores them in batches, one transaction each.
 * Fails if no input is readable, or with `strict` if any is skipped. */
ExitCode store_update(const char *path, const SourceConfig *entry, uint64_t seed, bool strict);

#endif
