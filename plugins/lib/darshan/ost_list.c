#include "darshan/ost_list.h"

#include "common/sort.h"
#include "common/try.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ITEM_SIZE = 22 };

iolens_status ost_list_format(iolens_host *host, const IdMap *osts, const char **list) {
    SortItem *sorted;
    char *cursor;
    ALLOCATE(host, sorted, 2 * osts->count);
    ALLOCATE(host, cursor, osts->count * MAX_ITEM_SIZE + 1);
    *list = cursor;
    for (size_t i = 0; i < osts->count; i++)
        sorted[i].key = osts->entries[i].id;
    sort_items(sorted, osts->count);
    for (size_t i = 0; i < osts->count; i++) {
        bool is_consecutive = i > 0 && sorted[i].key == sorted[i - 1].key + 1;
        if (!is_consecutive || i + 1 == osts->count || sorted[i + 1].key != sorted[i].key + 1)
            cursor += snprintf(cursor, MAX_ITEM_SIZE, "%s%" PRIu64,
                               is_consecutive ? "-"
                               : i            ? " "
                                              : "",
                               sorted[i].key);
    }
    return IOLENS_OK;
}

bool ost_list_contains(const char *list, int64_t ost) {
    for (char *end; *(list += strcspn(list, "0123456789")); list = end) {
        int64_t first = strtoll(list, &end, 10),
                last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (ost >= first && ost <= last)
            return true;
    }
    return false;
}
