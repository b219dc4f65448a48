/* Classifies a user's columns by name. Names are split into words at punctuation and case changes,
 * so `job_id` and `JobID` are ids and `grid` is not. */
#ifndef IOLENS_COMMON_COLUMN_NAME_H
#define IOLENS_COMMON_COLUMN_NAME_H

/* `patterns` is a list of fnmatch patterns, separated by spaces, in lower case. Each is matched
 * against the name's words joined by '_', with one more '_' at either end: "_job_id_". */
bool match_name_words(const char *name, const char *patterns);

bool is_id_name(const char *name);
bool is_job_id_name(const char *name);

#endif
