/* Which rows of a joined table belong to which job. */
#ifndef IOLENS_INGEST_MATCHES_H
#define IOLENS_INGEST_MATCHES_H

#include "table/table.h"

typedef struct RowLink {
    size_t row;
    const struct RowLink *next;
} RowLink;

constexpr size_t NO_GROUP = SIZE_MAX;

/* Jobs with the same rows share a group, so that a key with many rows and many jobs stays cheap. */
typedef struct {
    Arena *arena;
    size_t *group_by_job; /* NO_GROUP for a job without a match. */
    LIST(const RowLink *) groups;
    RowLink *free_links;
    size_t free_link_count;
    size_t rejected_job_count; /* Jobs whose key matches, but not their time or user. */
} Matches;

/* `group` may be matches->groups.count, to start a new one. */
void add_group_row(Matches *matches, size_t group, size_t row);

/* NULL for a job without a match. */
static inline const RowLink *get_job_rows(const Matches *matches, size_t job) {
    size_t group = matches->group_by_job[job];
    return group == NO_GROUP ? nullptr : matches->groups.items[group];
}

/* These two fill matches->group_by_job. */
void match_by_key(const Table *jobs, const Column *job_keys, const Table *other,
                  const Column *row_keys, Matches *matches);
/* Job i matches row i, unless that is empty. */
void match_by_position(const Table *other, Matches *matches);

#endif
