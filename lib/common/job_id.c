#include "common/job_id.h"

#include "common/number.h"

#include <ctype.h>
#include <iolens/plugin.h>
#include <string.h>

const char *find_pbs_server(const char *id) {
    static const char DIGITS[] = "0123456789";
    static const char *const SLURM_STEPS[] = {"batch", "extern", "interactive", "TBD"};
    const char *end = id + strspn(id, DIGITS);
    if (end == id)
        return nullptr;
    if (*end == '[') {
        end += 1 + strspn(end + 1, DIGITS);
        end += *end == ']';
    }
    if (*end != '.' || !isalpha((unsigned char)end[1]) || parse_number(id, &(double){}))
        return nullptr;
    for (size_t i = 0; i < IOLENS_COUNT(SLURM_STEPS); i++)
        if (strcmp(end + 1, SLURM_STEPS[i]) == 0)
            return nullptr;
    return end + 1;
}
