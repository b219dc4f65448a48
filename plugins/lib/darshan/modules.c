#include "darshan/modules.h"

#define BIT(index) (UINT64_C(1) << (index))
#define NONE DARSHAN_NO_COUNTER
#define COMMON_TIMES .time = {8, 9}, .meta_time = 10, .slowest_time = 14
#define NO_TRAFFIC .bytes = {NONE, NONE}, .time = {NONE, NONE}, .slowest_time = NONE

/* clang-format off */
const DarshanModuleFacts DARSHAN_MODULES[DARSHAN_MODULE_COUNT] = {
    [DARSHAN_POSIX] = {"POSIX", {1, 1, 1}, 4, 69, 17,
        {BIT(0), {BIT(3), BIT(4)}, {14, 15}, COMMON_TIMES}},
    /* STDIO stores its bytes and times with writes first. */
    [DARSHAN_STDIO] = {"STDIO", {7, 8, 9}, 2, 14, 15,
        {BIT(0), {BIT(2), BIT(3)}, {7, 6}, .time = {2, 1}, .meta_time = 0, .slowest_time = 12}},
    /* Calls on objects, arrays and key-value stores. */
    [DARSHAN_DAOS] = {"DAOS", {0, 0, 17}, 1, 64, 15,
        {BIT(0) | BIT(9) | BIT(17), {BIT(1) | BIT(10) | BIT(18), BIT(2) | BIT(11) | BIT(19)},
         {24, 25}, COMMON_TIMES}},
    [DARSHAN_DFS] = {"DFS", {0, 0, 16}, 1, 52, 15,
        {BIT(0), {BIT(4) | BIT(5), BIT(6) | BIT(7)}, {14, 15}, COMMON_TIMES}},
    /* Independent, collective, split and non-blocking calls. */
    [DARSHAN_MPIIO] = {"MPI-IO", {2, 2, 2}, 3, 51, 17,
        {BIT(0) | BIT(1), {BIT(2) | BIT(4) | BIT(6) | BIT(8), BIT(3) | BIT(5) | BIT(7) | BIT(9)},
         {14, 15}, COMMON_TIMES}},
    [DARSHAN_H5F] = {"H5F", {3, 3, 3}, 3, 3, 5,
        {BIT(0), NO_TRAFFIC, .meta_time = 4}},
    [DARSHAN_H5D] = {"H5D", {0, 4, 4}, 2, 94, 17,
        {0, {BIT(1), BIT(2)}, {4, 5}, COMMON_TIMES}},
    /* Its own byte counters repeat those of its variables. */
    [DARSHAN_PNETCDF_FILE] = {"PNETCDF_FILE", {4, 5, 5}, 3, 9, 8,
        {BIT(0) | BIT(1), NO_TRAFFIC, .meta_time = 6}},
    [DARSHAN_PNETCDF_VAR] = {"PNETCDF_VAR", {0, 0, 6}, 1, 120, 17,
        {0, {BIT(1) | BIT(3) | BIT(5), BIT(2) | BIT(4) | BIT(6)}, {7, 8}, COMMON_TIMES}},
    [DARSHAN_LUSTRE] = {"LUSTRE", {6, 7, 8}, 2},
};
/* clang-format on */
