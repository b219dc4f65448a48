/* Writes a result set as a directory of files. */
#ifndef IOLENS_OUTPUT_RESULT_FILES_H
#define IOLENS_OUTPUT_RESULT_FILES_H

#include "analysis/result_set.h"

/* Writes the whole directory, or after a message leaves it as it was. */
bool write_result_files(Arena *arena, const ResultSet *results, const char *directory);

#endif
