#include "common/column_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WORDS_SIZE = 256, MAX_PATTERN_SIZE = 64 };

/* At "Id" in "jobId", at "Raw" in "IDRaw", and at "2" in "id2". `text` has a previous character. */
static bool starts_word(const unsigned char *text) {
    if (isupper(text[0]))
        return !isupper(text[-1]) || islower(text[1]);
    return !isdigit(text[0]) != !isdigit(text[-1]);
}

static void split_words(const char *name, char words[MAX_WORDS_SIZE]) {
    size_t length = 0;
    words[length++] = '_';
    for (const unsigned char *text = (const unsigned char *)name;
         *text && length + 4 < MAX_WORDS_SIZE; text++) {
        bool is_word_character = isalnum(*text) || *text > 0x7f;
        if (words[length - 1] != '_' && (!is_word_character || starts_word(text)))
            words[length++] = '_';
        if (is_word_character)
            words[length++] = (char)tolower(*text);
    }
    if (words[length - 1] != '_')
        words[length++] = '_';
    words[length] = '\0';
}

bool match_name_words(const char *name, const char *patterns) {
    char words[MAX_WORDS_SIZE], pattern[MAX_PATTERN_SIZE];
    split_words(name, words);
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, words, 0) == 0)
            return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

/* Such as files_per_job_id. */
static bool is_count_name(const char *name) {
    return match_name_words(name,
                            "*_per_* *_num_*id_ _n_*id_ *_count_* *_distinct_* *_unique_*id_");
}

bool is_job_id_name(const char *name) {
    return match_name_words(name, "*jobid_ *_job_id_ *_job_id_raw_ *_jobid_raw_ *_jobidraw_ "
                                  "_id_job_ *_job_number_ _jobnumber_ _job_no_ _jid_") &&
           !is_count_name(name);
}

bool is_id_name(const char *name) {
    static const char PATTERNS[] =
        "*_id_ *_id_[0-9]_ *_id_[0-9][0-9]_ _id_* *_[ugp]id_ *_[ug]uid_ *_userid_ *_groupid_ "
        "*_taskid_ *_stepid_ *_runid_ *_nodeid_ *_hostid_ *_projectid_ *_accountid_ *_recordid_ "
        "*_rowid_ *_fileid_ *_logid_ *_appid_ *_identifier_ _job_ _user_ _index_ _idx_ "
        "_unnamed_0_*";
    return is_job_id_name(name) || (match_name_words(name, PATTERNS) && !is_count_name(name));
}
