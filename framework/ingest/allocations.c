#include "ingest/allocations.h"

#include "base/string_utils.h"
#include "common/column_name.h"
#include "common/date.h"
#include "common/minmax.h"

#include <math.h>

/* Schedulers print local time without a zone. UTC offsets are quarter hours from -12 to +14 h. */
constexpr int OFFSET_STEP = 900;
constexpr int MIN_OFFSET = -12 * 3600;
constexpr int MAX_OFFSET = 14 * 3600;
constexpr size_t OFFSET_COUNT = (MAX_OFFSET - MIN_OFFSET) / OFFSET_STEP + 1;
constexpr int CLOCK_SKEW = 60;
constexpr int SECONDS_PER_DAY = 86400;
constexpr int SECONDS_PER_WEEK = 7 * SECONDS_PER_DAY;
/* The assumed length of an interval with only one known endpoint. */
constexpr double MAX_JOB_LIFETIME = 180.0 * SECONDS_PER_DAY;
/* Other start times are placeholders or a spreadsheet's day numbers. */
constexpr double MIN_TIME = 1e8;
constexpr double MAX_TIME = 0x1p32;

typedef struct {
    double start, end; /* NaN if the row has no time. */
    double anchor;     /* The known end of an interval whose other end is assumed; else NaN. */
} Interval;

/* Which of the offsets, by index, put a job within one of its rows. */
typedef struct {
    bool fits[OFFSET_COUNT];
} OffsetSet;

typedef struct {
    uint32_t job_counts[OFFSET_COUNT];
} OffsetVotes;

typedef struct {
    const Column *job_column, *row_column;
    bool is_numeric;
} UserColumns;

typedef struct {
    Matches *matches;
    LIST(UserColumns) users;
    Interval *intervals; /* By row. */
    double *start_times; /* By job. */
    OffsetVotes total_votes, *weekly_votes;
} AllocationFilter;

static Timestamp get_time(const Column *column, size_t row) {
    Timestamp time = {column ? column_get_number(column, row) : NAN, .has_time = true};
    if (column && column->strings && column->strings[row])
        time = parse_unambiguous_date(column->strings[row]);
    return time.seconds >= MIN_TIME && time.seconds < MAX_TIME ? time : (Timestamp){.seconds = NAN};
}

static Interval *read_intervals(Arena *arena, const Table *table) {
    const Column *submits = table_find_column_by_meaning(table, IOLENS_MEANS_ALLOCATION_SUBMIT),
                 *starts = table_find_column_by_meaning(table, IOLENS_MEANS_ALLOCATION_START),
                 *ends = table_find_column_by_meaning(table, IOLENS_MEANS_ALLOCATION_END),
                 *durations = table_find_column_by_meaning(table, IOLENS_MEANS_ALLOCATION_ELAPSED);
    Interval *intervals = NEW(arena, Interval, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        Timestamp end_time = get_time(ends, row);
        double start = get_time(starts, row).seconds,
               end = end_time.seconds + (end_time.has_time ? 0 : SECONDS_PER_DAY),
               elapsed = durations ? column_get_number(durations, row) : NAN;
        if (!ends) /* Otherwise a row without an end was still running. */
            end = start + elapsed;
        if (isnan(start))
            start = end - elapsed;
        if (isnan(start))
            start = get_time(submits, row).seconds;
        intervals[row] = isnan(end)     ? (Interval){start, start + MAX_JOB_LIFETIME, start}
                         : isnan(start) ? (Interval){end - MAX_JOB_LIFETIME, end, end}
                                        : (Interval){start, fmax(start, end), NAN};
    }
    return intervals;
}

static void find_user_columns(const Table *jobs, const Table *other, AllocationFilter *filter) {
    const Column *ids = table_find_column_by_meaning(other, IOLENS_MEANS_ALLOCATION_USER_ID),
                 *names = table_find_column_by_meaning(other, IOLENS_MEANS_ALLOCATION_USER_NAME);
    for (size_t i = 0; i < jobs->columns.count; i++) {
        const Column *column = &jobs->columns.items[i];
        if (!string_equals(column->meaning, IOLENS_MEANS_USER) &&
            !match_name_words(column->name, "*_uid_ *_user_id_ *_userid_ _user_ *_username_ "
                                            "*_user_name_"))
            continue;
        if (ids)
            PUSH(filter->matches->arena, filter->users, {column, ids, true});
        if (names && column->strings && names->strings)
            PUSH(filter->matches->arena, filter->users, {column, names, false});
    }
}

static bool is_user_name(const Column *column, size_t row) {
    return column->strings[row] && isnan(column_get_number(column, row));
}

/* Ids are compared with ids, and names with names. */
static bool is_other_user(const AllocationFilter *filter, size_t job, size_t row) {
    for (size_t i = 0; i < filter->users.count; i++) {
        UserColumns user = filter->users.items[i];
        if (user.is_numeric
                ? islessgreater(column_get_number(user.job_column, job),
                                column_get_number(user.row_column, row))
                : is_user_name(user.job_column, job) && is_user_name(user.row_column, row) &&
                      !string_equals_ignore_case(user.job_column->strings[job],
                                                 user.row_column->strings[row]))
            return true;
    }
    return false;
}

static double get_offset(size_t index) {
    return MIN_OFFSET + (double)index * OFFSET_STEP;
}

static OffsetSet find_fitting_offsets(const AllocationFilter *filter, size_t job) {
    const Matches *matches = filter->matches;
    OffsetSet offsets = {};
    for (const RowLink *link = get_job_rows(matches, job); link; link = link->next) {
        Interval interval = filter->intervals[link->row];
        double min_offset = interval.start - CLOCK_SKEW - filter->start_times[job],
               max_offset = interval.end + CLOCK_SKEW - filter->start_times[job];
        if (!(min_offset <= MAX_OFFSET && max_offset >= MIN_OFFSET) ||
            is_other_user(filter, job, link->row))
            continue;
        for (size_t i = 0; i < OFFSET_COUNT; i++)
            offsets.fits[i] |= get_offset(i) >= min_offset && get_offset(i) <= max_offset;
    }
    return offsets;
}

static OffsetVotes *get_weekly_votes(const AllocationFilter *filter, size_t job) {
    return &filter->weekly_votes[(size_t)(filter->start_times[job] / SECONDS_PER_WEEK)];
}

static void count_offset_votes(AllocationFilter *filter, size_t job_count) {
    filter->weekly_votes =
        NEW(filter->matches->arena, OffsetVotes, (size_t)(MAX_TIME / SECONDS_PER_WEEK) + 1);
    for (size_t job = 0; job < job_count; job++) {
        OffsetSet offsets = find_fitting_offsets(filter, job);
        for (size_t i = 0; i < OFFSET_COUNT && !isnan(filter->start_times[job]); i++) {
            filter->total_votes.job_counts[i] += offsets.fits[i];
            get_weekly_votes(filter, job)->job_counts[i] += offsets.fits[i];
        }
    }
}

/* Returns the UTC offset that fits `job` and the most jobs of the same week (daylight saving time
 * changes it). Ties go to the most jobs overall, then to the smallest magnitude. */
static double estimate_offset(const AllocationFilter *filter, size_t job) {
    OffsetSet offsets = find_fitting_offsets(filter, job);
    uint64_t best_votes = 0;
    double best_offset = 0;
    for (size_t i = 0; i < OFFSET_COUNT; i++) {
        if (!offsets.fits[i])
            continue;
        uint64_t votes = (uint64_t)get_weekly_votes(filter, job)->job_counts[i] << 32 |
                         filter->total_votes.job_counts[i];
        if (votes > best_votes ||
            (votes == best_votes && fabs(get_offset(i)) < fabs(best_offset))) {
            best_votes = votes;
            best_offset = get_offset(i);
        }
    }
    return best_offset;
}

/* Lower is better. Infinite if the row cannot be the job's. */
static double compute_distance(const AllocationFilter *filter, size_t job, size_t row,
                               double offset) {
    Interval interval = filter->intervals[row];
    double time = filter->start_times[job];
    if (is_other_user(filter, job, row) || time + MAX_OFFSET + CLOCK_SKEW < interval.start ||
        time + MIN_OFFSET - CLOCK_SKEW > interval.end)
        return INFINITY;
    if (isnan(time) || isnan(interval.start))
        return MAX_JOB_LIFETIME;
    time += offset;
    double outside = max_real(0, max_real(interval.start - CLOCK_SKEW - time, time - interval.end));
    /* Below 1, so that it only ranks the rows that contain the job. */
    double uncertainty = isnan(interval.anchor) ? 0 : fabs(time - interval.anchor) / MAX_TIME;
    return outside + uncertainty;
}

static void keep_nearest_rows(AllocationFilter *filter, size_t job) {
    Matches *matches = filter->matches;
    const RowLink *first = get_job_rows(matches, job);
    double offset = first->next ? estimate_offset(filter, job) : 0, min_distance = INFINITY;
    bool keeps_all = true;
    for (const RowLink *link = first; link; link = link->next) {
        double distance = compute_distance(filter, job, link->row, offset);
        keeps_all &= link == first || distance == min_distance;
        min_distance = min_real(min_distance, distance);
    }
    if (isinf(min_distance)) {
        matches->group_by_job[job] = NO_GROUP;
        matches->rejected_job_count++;
    } else if (!keeps_all) {
        matches->group_by_job[job] = matches->groups.count;
        for (const RowLink *link = first; link; link = link->next)
            if (compute_distance(filter, job, link->row, offset) == min_distance)
                add_group_row(matches, matches->group_by_job[job], link->row);
    }
}

void filter_allocations(const Table *jobs, const Table *other, Matches *matches) {
    AllocationFilter filter = {matches, .intervals = read_intervals(matches->arena, other),
                               .start_times = NEW(matches->arena, double, jobs->row_count)};
    bool has_times = false;
    for (size_t row = 0; row < other->row_count; row++)
        has_times |= !isnan(filter.intervals[row].start);
    find_user_columns(jobs, other, &filter);
    if (!has_times && filter.users.count == 0)
        return;
    const Column *starts = table_find_column_by_meaning(jobs, IOLENS_MEANS_START_TIME);
    for (size_t job = 0; job < jobs->row_count; job++) {
        Timestamp start = get_time(starts, job);
        /* A date alone is at most half a day from its noon. */
        filter.start_times[job] = start.seconds + (start.has_time ? 0 : SECONDS_PER_DAY / 2.0);
        if (filter.start_times[job] >= MAX_TIME)
            filter.start_times[job] = NAN;
    }
    count_offset_votes(&filter, jobs->row_count);
    for (size_t job = 0; job < jobs->row_count; job++)
        if (get_job_rows(matches, job))
            keep_nearest_rows(&filter, job);
}
