#include "fields.h"

#include <ctype.h>
#include <fnmatch.h>
#include <iolens/plugin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

/* The first entry that matches decides. */
static const struct {
    FieldFormat format;
    const char *patterns;
} FORMATS[] = {
    {FORMAT_JOB_ID, "@(JobID|JobIDRaw)"},
    {FORMAT_FREE_TEXT, "@(JobName|*Comment|Constraints|Container|Extra|SubmitLine|WCKey|WorkDir|"
                       "StdIn|StdOut|StdErr)"},
    {FORMAT_LIST, "@(*TRES*|*GRES|NodeList|Partition|Flags|Licenses|QOSReq|ReqReservation)"},
    {FORMAT_STATE, "State"},
    {FORMAT_NUMERIC_ID, "@(UID|GID|AssocID|DBIndex|Priority|QOSRaw|ReservationId|WCKeyID|Restarts|"
                        "*ExitCode|M??*Task)"},
    {FORMAT_WORD, "@(User|Group|Account|Cluster|QOS|Reservation|Reason|Layout|McsLabel|SLUID|"
                  "BlockID|ReqCPUFreq*|*Node)"},
    {FORMAT_TIME, "@(Submit|Eligible|Start|End)"},
    {FORMAT_DURATION, "@(Elapsed|Timelimit|*CPU|CPUTime|Suspended|Reserved|Planned)"},
    {FORMAT_DECIMAL_AMOUNT, "@(ConsumedEnergy|AveCPUFreq)"},
    {FORMAT_BINARY_AMOUNT, "@(*Raw|N*s|*CPUS|*Nodes|ReqMem|Max*|Ave*)"},
};

FieldFormat get_field_format(const char *name) {
    for (size_t i = 0; i < IOLENS_COUNT(FORMATS); i++)
        if (fnmatch(FORMATS[i].patterns, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return FORMATS[i].format;
    return *name ? FORMAT_UNKNOWN : FORMAT_EMPTY;
}

const char *get_field_meaning(const char *name) {
    static const char *const MEANINGS[][2] = {{"Submit", IOLENS_MEANS_ALLOCATION_SUBMIT},
                                              {"Start", IOLENS_MEANS_ALLOCATION_START},
                                              {"End", IOLENS_MEANS_ALLOCATION_END},
                                              {"Elapsed", IOLENS_MEANS_ALLOCATION_ELAPSED},
                                              {"ElapsedRaw", IOLENS_MEANS_ALLOCATION_ELAPSED},
                                              {"UID", IOLENS_MEANS_ALLOCATION_USER_ID},
                                              {"User", IOLENS_MEANS_ALLOCATION_USER_NAME}};
    for (size_t i = 0; i < IOLENS_COUNT(MEANINGS); i++)
        if (strcasecmp(name, MEANINGS[i][0]) == 0)
            return MEANINGS[i][1];
    return nullptr;
}

bool may_contain_delimiter(FieldFormat format, const char *delimiter) {
    return format == FORMAT_FREE_TEXT || (format == FORMAT_LIST && strcmp(delimiter, ",") == 0) ||
           (format == FORMAT_STATE && strcmp(delimiter, " ") == 0); /* CANCELLED by 1001 */
}

/* [DAYS-][HOURS:]MINUTES:SECONDS */
static double parse_duration(const char *cell) {
    char *end;
    double days = 0, seconds = strtod(cell, &end);
    if (end > cell && *end == '-') {
        days = seconds;
        seconds = strtod(end + 1, &end);
    }
    while (end > cell && *end == ':')
        seconds = 60 * seconds + strtod(end + 1, &end);
    return end > cell && !*end ? 86400 * days + seconds : NAN;
}

double parse_cell(FieldFormat format, const char *cell) {
    static const char PREFIXES[] = "KMGTP";
    if (format == FORMAT_DURATION)
        return parse_duration(cell);
    char *end;
    double amount = strtod(cell, &end);
    const char *prefix = *end ? strchr(PREFIXES, *end) : nullptr;
    if (end == cell || end[prefix != nullptr])
        return NAN;
    if (!prefix)
        return amount;
    int exponent = (int)(prefix - PREFIXES + 1);
    return format == FORMAT_DECIMAL_AMOUNT ? round(amount * pow(1000, exponent))
                                           : ldexp(amount, 10 * exponent);
}

static bool consists_of(const char *cell, const char *characters) {
    return cell[strspn(cell, characters)] == '\0';
}

/* 100, 100_7, 100+1, 100_[1-9%2], 100.batch or 77[3].server */
static bool is_job_id(const char *cell) {
    const char *end = cell;
    while (isalnum((unsigned char)*end) || (*end && strchr("_+-.,:[]%@", *end)))
        end++;
    return isdigit((unsigned char)*cell) && !*end;
}

static bool is_placeholder(const char *cell) {
    static const char *const WORDS[] = {"",          "Unknown", "None",
                                        "UNLIMITED", "INVALID", "Partition_Limit"};
    for (size_t i = 0; i < IOLENS_COUNT(WORDS); i++)
        if (strcmp(cell, WORDS[i]) == 0)
            return true;
    return false;
}

bool is_valid_cell(FieldFormat format, const char *cell) {
    if (format == FORMAT_FREE_TEXT)
        return true;
    if (strpbrk(cell, "\r\n"))
        return false;
    switch (format) {
    case FORMAT_JOB_ID:
        return is_job_id(cell);
    case FORMAT_EMPTY:
        return !*cell;
    case FORMAT_STATE:
        return !*cell || (isupper((unsigned char)cell[0]) && isupper((unsigned char)cell[1]));
    case FORMAT_NUMERIC_ID:
        return consists_of(cell, DIGITS ":");
    case FORMAT_TIME: /* SLURM_TIME_FORMAT allows any strftime format. */
        return is_placeholder(cell) || (strpbrk(cell, DIGITS) && strlen(cell) >= strlen("12:00"));
    case FORMAT_DURATION:
        return is_placeholder(cell) || consists_of(cell, DIGITS "-:.");
    case FORMAT_BINARY_AMOUNT:
    case FORMAT_DECIMAL_AMOUNT:
        return is_placeholder(cell) ||
               (isdigit((unsigned char)*cell) && consists_of(cell, DIGITS ".KMGTPcn?"));
    default:
        return true;
    }
}
