/* The access pattern of a file record in one direction, after table I of Pavan et al. 2019. */
#ifndef IOLENS_DARSHAN_PHASES_PATTERN_H
#define IOLENS_DARSHAN_PHASES_PATTERN_H

#include "darshan/log.h"

/* Equal patterns have equal codes. */
typedef uint32_t AccessPattern;

AccessPattern classify_pattern(DarshanModule module, const DarshanRecord *record,
                               DarshanDirection direction, int64_t process_count);
AccessPattern pattern_set_shared(AccessPattern pattern);

enum { PATTERN_NAME_SIZE = 128 };

/* As in "POSIX, WRITE, CONSECUTIVE, UNIQUE, (1K-10K | 100K-1M)". */
void format_pattern_name(AccessPattern pattern, char name[PATTERN_NAME_SIZE]);

#endif
