#include "runtime/simd.h"

#include "base/console.h"
#include "base/string_utils.h"

#include <stdlib.h>

static const char *LEVEL_NAMES[] = {"baseline", "avx2", "avx512"};
static iolens_simd selected_level;

static iolens_simd detect_cpu_level(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return IOLENS_SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return IOLENS_SIMD_AVX2;
#endif
    return IOLENS_SIMD_BASELINE;
}

bool simd_select_level(void) {
    selected_level = detect_cpu_level();
    const char *requested = getenv("IOLENS_SIMD");
    if (!requested || !*requested)
        return true;
    StringList supported = {LEVEL_NAMES, (size_t)selected_level + 1};
    size_t index = string_list_find(supported, requested);
    if (index < supported.count) {
        selected_level = (iolens_simd)index;
        return true;
    }
    Arena arena = {};
    log_message("IOLENS_SIMD is '%s', but this CPU offers only: %s", requested,
                string_join(&arena, supported, ", "));
    arena_free(&arena);
    return false;
}

iolens_simd simd_get_level(void) {
    return selected_level;
}

const char *simd_get_name(iolens_simd simd) {
    return LEVEL_NAMES[simd];
}
