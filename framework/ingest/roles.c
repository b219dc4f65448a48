#include "ingest/roles.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/column_name.h"
#include "common/date.h"

#include <math.h>

/* Seconds since 1970, from 1995 to 2100. */
constexpr double MIN_TIMESTAMP = 8e8;
constexpr double MAX_TIMESTAMP = 4.1e9;

/* Not sufficient without a range check: POSIX_F_OPEN_START_TIMESTAMP is an offset within the job.
 */
static bool is_timestamp_name(const char *name) {
    static const char TIMESTAMP_PATTERNS[] =
        "*timestamp* *_date* *date_* *_epoch_* *_ts_* *_start* *_end_* *_ended_* *_endtime_* "
        "*_beg[aiu]n* *_finish* *_stop* *_submi* *_eligible_* *_created_* *_completed_* *_queued_* "
        "*_at_ _when_ _day_";
    static const char DURATION_PATTERNS[] =
        "*run* *wall* *cpu* *elapsed* *total* *_io* *read* *write* "
        "*meta* *wait* *_ns_* *_us_*";
    if (match_name_words(name, "*offset* *byte* *size* *duration*"))
        return false;
    return match_name_words(name, TIMESTAMP_PATTERNS) ||
           (match_name_words(name, "*time_*") && !match_name_words(name, DURATION_PATTERNS));
}

/* Whether there are positive values, and all lie in the range. 0 and -1 stand for "never". */
static bool are_values_in_range(const Column *column, size_t row_count, double min, double max) {
    bool has_values = false;
    for (size_t row = 0; row < row_count; row++) {
        double value = column->numbers[row];
        if (value > 0 && (value < min || value > max))
            return false;
        has_values |= value > 0;
    }
    return has_values;
}

/* In seconds, ms, us or ns since 1970, or as YYYYMMDD. */
static bool has_timestamps(const Column *column, size_t row_count) {
    static const double UNITS_PER_SECOND[] = {1, 1e3, 1e6, 1e9};
    for (size_t i = 0; i < IOLENS_COUNT(UNITS_PER_SECOND); i++)
        if (are_values_in_range(column, row_count, MIN_TIMESTAMP * UNITS_PER_SECOND[i],
                                MAX_TIMESTAMP * UNITS_PER_SECOND[i]))
            return true;
    return are_values_in_range(column, row_count, 19950101, 21000101);
}

static bool has_only_integers(const Column *column, size_t row_count) {
    for (size_t row = 0; row < row_count; row++)
        if (islessgreater(column->numbers[row], trunc(column->numbers[row])))
            return false;
    return true;
}

static bool is_id_or_timestamp(const Column *column, size_t row_count) {
    return is_job_id_name(column->name) ||
           (is_id_name(column->name) && has_only_integers(column, row_count)) ||
           (is_timestamp_name(column->name) && has_timestamps(column, row_count));
}

/* Checks only the first SAMPLE_SIZE cells of a text column, because date parsing is slow. */
static bool has_start_times(const Column *column, size_t row_count) {
    enum { SAMPLE_SIZE = 100 };
    if (column->numbers)
        return are_values_in_range(column, row_count, MIN_TIMESTAMP, MAX_TIMESTAMP);
    size_t date_count = 0;
    for (size_t row = 0; column->strings && row < row_count && date_count < SAMPLE_SIZE; row++)
        if (column->strings[row] &&
            (date_count++,
             !(parse_unambiguous_date(column->strings[row]).seconds >= MIN_TIMESTAMP)))
            return false;
    return date_count > 0;
}

/* Lower is better: "start_time" before other names, then the shortest. SIZE_MAX if it is none. */
static size_t rank_start_time(const Column *column, size_t row_count) {
    enum { OTHER_NAME_PENALTY = 1000 };
    if (!match_name_words(column->name, "*_start* *_beg[ai]n*") ||
        !is_timestamp_name(column->name) || !has_start_times(column, row_count))
        return SIZE_MAX;
    bool is_standard_name = match_name_words(column->name, "*_start_time_ *_starttime_");
    return strlen(column->name) + (is_standard_name ? 0 : OTHER_NAME_PENALTY);
}

/* Ranks by name length. Returns SIZE_MAX for other columns and for ids of a parent or array job. */
static size_t rank_job_id(const Column *column, size_t) {
    return is_job_id_name(column->name) &&
                   !match_name_words(column->name, "*array* *parent* *_het*")
               ? strlen(column->name)
               : SIZE_MAX;
}

/* The best of the columns from `first_column` on that have no meaning, or NULL. */
static Column *find_best_column(const Table *table, size_t first_column,
                                size_t (*rank_column)(const Column *, size_t)) {
    Column *best = nullptr;
    size_t best_rank = SIZE_MAX;
    for (size_t i = first_column; i < table->columns.count; i++) {
        Column *column = &table->columns.items[i];
        size_t rank = *column->meaning ? SIZE_MAX : rank_column(column, table->row_count);
        if (rank < best_rank) {
            best = column;
            best_rank = rank;
        }
    }
    return best;
}

const Column *find_job_id_column(const Table *table) {
    const Column *column = table_find_column_by_meaning(table, IOLENS_MEANS_JOB);
    return column ? column : find_best_column(table, 0, rank_job_id);
}

static void assign_meaning(Table *table, size_t first_column, const char *meaning,
                           size_t (*rank_column)(const Column *, size_t)) {
    Column *column = table_find_column_by_meaning(table, meaning)
                         ? nullptr
                         : find_best_column(table, first_column, rank_column);
    if (column)
        column->meaning = meaning;
}

void infer_column_roles(const SourceConfig *entry, Table *table, size_t first_column) {
    if (!plugin_has_flag(entry->stage.plugin, IOLENS_READS_ANY_COLUMNS))
        return;
    Arena arena = {};
    StringList names = {};
    for (size_t i = first_column; i < table->columns.count; i++) {
        Column *column = &table->columns.items[i];
        if (column->role == IOLENS_ROLE_FEATURE && column->numbers && !*column->meaning &&
            is_id_or_timestamp(column, table->row_count) &&
            string_list_find(entry->named_features, column->name) == entry->named_features.count) {
            column->role = IOLENS_ROLE_IDENTITY;
            PUSH(&arena, names, column->name);
        }
    }
    assign_meaning(table, first_column, IOLENS_MEANS_JOB, rank_job_id);
    assign_meaning(table, first_column, IOLENS_MEANS_START_TIME, rank_start_time);
    if (names.count)
        log_message(
            "note: ids and timestamps are no features, unless the step 'keep' names them: %s",
            string_join(&arena, names, ", "));
    arena_free(&arena);
}
