/* The options by which both Darshan plugins select jobs. */
#ifndef IOLENS_DARSHAN_SELECTION_H
#define IOLENS_DARSHAN_SELECTION_H

#include "darshan/log.h"

/* clang-format off */
#define DARSHAN_SELECTION_OPTIONS \
    {"since", IOLENS_OPTION_TEXT, "", \
     .help = "Only jobs that started at or after this date or time (UTC)", \
     .selects_jobs = true}, \
    {"until", IOLENS_OPTION_TEXT, "", \
     .help = "Only jobs that started by this time, or by the end of this day", \
     .selects_jobs = true}, \
    {"users", IOLENS_OPTION_TEXT_LIST, "", \
     .help = "Only these user ids, or names as in the logs' file names", \
     .selects_jobs = true}, \
    {"programs", IOLENS_OPTION_TEXT_LIST, "", \
     .help = "Only these executables; patterns with * and ? work", \
     .selects_jobs = true}, \
    {"file_systems", IOLENS_OPTION_TEXT_LIST, "", \
     .help = "Only jobs with a file below these paths or on these types, such as lustre", \
     .selects_jobs = true}
/* clang-format on */

iolens_status darshan_check_selection(iolens_host *host);
iolens_status darshan_is_selected(DarshanLog *log, bool *selected);
/* Applies all selection options except `file_systems`. */
bool darshan_job_is_selected(iolens_host *host, const char *path, const DarshanJob *job);

enum { DARSHAN_PROGRAM_SIZE = 256 };

/* Copies the executable's base name to `name`. */
void darshan_get_program_name(const DarshanJob *job, char name[DARSHAN_PROGRAM_SIZE]);

#endif
