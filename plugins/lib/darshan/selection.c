#include "darshan/selection.h"

#include "common/date.h"
#include "common/try.h"
#include "darshan/id_map.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LAST_SECOND_OF_DAY = 86399 };

void darshan_get_program_name(const DarshanJob *job, char name[DARSHAN_PROGRAM_SIZE]) {
    const char *command = job->command + strspn(job->command, " ");
    const char *end = command + strcspn(command, " \t");
    const char *slash = memrchr(command, '/', (size_t)(end - command));
    const char *start = slash ? slash + 1 : command;
    snprintf(name, DARSHAN_PROGRAM_SIZE, "%.*s", (int)(end - start), start);
}

/* Returns the option `until` if `is_upper`, else `since`: infinite if unset, NaN if invalid. */
static double get_time_bound(iolens_host *host, bool is_upper) {
    const char *value = host->text(host, is_upper ? "until" : "since");
    if (!value)
        return is_upper ? INFINITY : -INFINITY;
    /* "2026" would be seconds after 1970, and select everything or nothing. */
    Timestamp timestamp =
        strlen(value) == 4 ? (Timestamp){.seconds = NAN} : parse_unambiguous_date(value);
    return timestamp.seconds + (is_upper && !timestamp.has_time ? LAST_SECOND_OF_DAY : 0);
}

iolens_status darshan_check_selection(iolens_host *host) {
    double since = get_time_bound(host, false), until = get_time_bound(host, true);
    const char *invalid_option = isnan(since) ? "since" : "until";
    if (isnan(since) || isnan(until))
        return host->fail(host, IOLENS_REFUSED,
                          "invalid %s '%s': expected a date such as 2026-04-30 or 2026-04-30T12:00",
                          invalid_option, host->text(host, invalid_option));
    if (since > until)
        return host->fail(host, IOLENS_REFUSED, "since '%s' must not be later than until '%s'",
                          host->text(host, "since"), host->text(host, "until"));
    return IOLENS_OK;
}

/* With DARSHAN_LOGPATH_HIERARCHY, the path ends with USER/PROGRAM/idJOB/HOST/FILE. */
static bool is_in_user_directory(const char *path, const char *user) {
    enum { USER_DEPTH = 5 };
    const char *start = path + strlen(path);
    for (size_t depth = 0; start > path && (start[-1] != '/' || ++depth < USER_DEPTH);)
        start--;
    size_t length = strlen(user);
    return strncmp(start, user, length) == 0 &&
           fnmatch("/*/id[-0-9]*/*/*", start + length, FNM_PATHNAME) == 0;
}

/* A log does not contain the user name, but its file name is USER_PROGRAM_id... */
static bool matches_user(const char *path, const DarshanJob *job, const char *program,
                         const char *user) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    size_t length = strlen(user);
    char id[24];
    snprintf(id, sizeof id, "%" PRId64, job->user_id);
    return strcmp(id, user) == 0 || is_in_user_directory(path, user) ||
           (strncmp(file, user, length) == 0 && file[length] == '_' &&
            strncmp(file + length + 1, program, strlen(program)) == 0);
}

static bool is_under_directory(const char *path, const char *directory) {
    size_t length = strlen(directory);
    while (length > 0 && directory[length - 1] == '/')
        length--;
    return *path == '/' && strncmp(path, directory, length) == 0 && strchr("/", path[length]);
}

typedef struct {
    iolens_host *host;
    IdMap files;
    bool is_used;
} FileSystemSearch;

static iolens_status add_matching_file(void *context, const DarshanFile *file) {
    FileSystemSearch *search = context;
    for (const char *const *filter = search->host->text_list(search->host, "file_systems"); *filter;
         filter++) {
        /* "/" alone means the root file system, not all that is mounted below it. */
        bool matches = strcmp(*filter, "/") == 0 ? strcmp(file->mount, "/") == 0
                       : **filter == '/'         ? is_under_directory(file->name, *filter) ||
                                                       is_under_directory(file->mount, *filter)
                                                 : strcasecmp(file->type, *filter) == 0;
        if (matches && !id_map_find_or_add(search->host, &search->files, file->id))
            return IOLENS_NO_MEMORY;
    }
    return IOLENS_OK;
}

static iolens_status check_record_file(void *context, const DarshanRecord *record) {
    FileSystemSearch *search = context;
    search->is_used |= id_map_find(&search->files, record->id) != nullptr;
    return IOLENS_OK;
}

static iolens_status uses_file_system(DarshanLog *log, bool *is_used) {
    static const DarshanModule MODULES[] = {DARSHAN_POSIX, DARSHAN_STDIO, DARSHAN_MPIIO};
    if (log->totals_only)
        return log->host->fail(
            log->host, IOLENS_REFUSED,
            "the text of darshan-parser --total names no files, so 'file_systems' "
            "cannot be tested; use the log, or the parser's default output");
    FileSystemSearch search = {.host = log->host};
    TRY(darshan_visit_files(log, add_matching_file, &search));
    for (size_t i = 0; i < IOLENS_COUNT(MODULES) && search.files.count && !search.is_used; i++)
        TRY(darshan_visit_records(log, MODULES[i], check_record_file, &search));
    *is_used = search.is_used;
    return IOLENS_OK;
}

bool darshan_job_is_selected(iolens_host *host, const char *path, const DarshanJob *job) {
    const char *const *users = host->text_list(host, "users");
    const char *const *programs = host->text_list(host, "programs");
    char program[DARSHAN_PROGRAM_SIZE];
    darshan_get_program_name(job, program);
    bool user_matches = !*users, program_matches = !*programs;
    for (; *users; users++)
        user_matches |= matches_user(path, job, program, *users);
    for (; *programs; programs++)
        program_matches |= strcmp(*programs, program) == 0 || fnmatch(*programs, program, 0) == 0;
    double start = (double)job->start;
    return user_matches && program_matches && start >= get_time_bound(host, false) &&
           start <= get_time_bound(host, true);
}

iolens_status darshan_is_selected(DarshanLog *log, bool *selected) {
    iolens_host *host = log->host;
    *selected = darshan_job_is_selected(host, log->input->name, &log->job);
    return *selected && *host->text_list(host, "file_systems") ? uses_file_system(log, selected)
                                                               : IOLENS_OK;
}
