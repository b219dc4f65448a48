/* A job's OST indexes as text: "0-3 9". */
#ifndef IOLENS_DARSHAN_OST_LIST_H
#define IOLENS_DARSHAN_OST_LIST_H

#include "darshan/id_map.h"

/* Formats the ids in `osts` as sorted ranges. */
iolens_status ost_list_format(iolens_host *host, const IdMap *osts, const char **list);

bool ost_list_contains(const char *list, int64_t ost);

#endif
