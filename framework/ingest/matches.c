#include "ingest/matches.h"

#include "base/string_utils.h"
#include "common/column_name.h"
#include "common/job_id.h"

#include <math.h>

void add_group_row(Matches *matches, size_t group, size_t row) {
    enum { LINKS_PER_BLOCK = 4096 };
    if (group == matches->groups.count)
        PUSH(matches->arena, matches->groups, nullptr);
    if (matches->free_link_count == 0) {
        matches->free_links = NEW(matches->arena, RowLink, LINKS_PER_BLOCK);
        matches->free_link_count = LINKS_PER_BLOCK;
    }
    RowLink *link = &matches->free_links[--matches->free_link_count];
    *link = (RowLink){row, matches->groups.items[group]};
    matches->groups.items[group] = link;
}

/* The forms under which a cell is looked up. */
typedef struct {
    const char *exact;  /* NULL if the cell is missing. */
    const char *number; /* Of a PBS id: "77" for 77.srv. Else NULL. */
} Key;

static Key get_key(Arena *arena, const Column *column, size_t row, bool is_id) {
    /* 17 and 17.0 are one key: spreadsheets and pandas turn the first into the second. */
    double number = column_get_number(column, row);
    if (fabs(number) < 0x1p53 && number == trunc(number))
        return (Key){number_to_string(arena, number)};
    const char *text = column_get_string(arena, column, row);
    const char *server = text && is_id ? find_pbs_server(text) : nullptr;
    if (!server)
        return (Key){text};
    /* PBS prints its server with or without the domain. */
    return (Key){arena_copy_string(arena, text, (size_t)(server - text) + strcspn(server, ".")),
                 arena_copy_string(arena, text, strspn(text, "0123456789"))};
}

/* The key of all PBS ids with this number. No cell starts with a control character. */
static const char *format_any_server_key(Arena *arena, const char *number) {
    return arena_format(arena, "\1%s", number);
}

void match_by_key(const Table *jobs, const Column *job_keys, const Table *other,
                  const Column *row_keys, Matches *matches) {
    Arena *arena = matches->arena;
    bool is_id = is_id_name(job_keys->name) || is_id_name(row_keys->name), has_pbs_ids = false;
    NameIndex groups = {};
    for (size_t row = 0; row < other->row_count; row++) {
        Key key = get_key(arena, row_keys, row, is_id);
        if (key.exact)
            add_group_row(matches, name_index_add(arena, &groups, key.exact), row);
        if (key.number)
            add_group_row(matches,
                          name_index_add(arena, &groups, format_any_server_key(arena, key.number)),
                          row);
        has_pbs_ids |= key.number != nullptr;
    }
    size_t group_count = groups.names.count;
    for (size_t job = 0; job < jobs->row_count; job++) {
        Key key = get_key(arena, job_keys, job, is_id);
        size_t group = key.exact ? name_index_find(&groups, key.exact) : group_count;
        if (group == group_count && key.number)
            group = name_index_find(&groups, key.number);
        else if (group == group_count && key.exact && has_pbs_ids)
            group = name_index_find(&groups, format_any_server_key(arena, key.exact));
        matches->group_by_job[job] = group < group_count ? group : NO_GROUP;
    }
}

void match_by_position(const Table *other, Matches *matches) {
    for (size_t row = 0; row < other->row_count; row++) {
        bool is_filled = false;
        for (size_t i = 0; i < other->columns.count && !is_filled; i++)
            is_filled = is_cell_filled(&other->columns.items[i], row);
        matches->group_by_job[row] = is_filled ? matches->groups.count : NO_GROUP;
        if (is_filled)
            add_group_row(matches, matches->groups.count, row);
    }
}
