#include "store/outdated.h"

#include "ingest/input_file.h"
#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "store/files.h"

#include <unistd.h>

static uint64_t read_head_hash(Input *input) {
    Call call;
    InputFile file;
    iolens_host *host = call_begin(&call, "store", nullptr, 0, 0);
    uint64_t hash =
        input_file_open(&file, host, input) == IOLENS_OK ? input_file_hash_head(&file) : 0;
    input_file_close(&file);
    call_end(&call, IOLENS_OK, nullptr);
    return hash;
}

InputList find_unchanged_files(Store *store, Arena *arena, int64_t config_id) {
    enum { ID, PATH, LOCATION, SIZE, MODIFIED, CHANGED, HEAD };
    InputList inputs = {};
    sqlite3_stmt *rows =
        store_query(store,
                    "SELECT id, path, location, size, modified, changed, head FROM files WHERE ? = "
                    "coalesce(reading, (SELECT min(reading) FROM inputs WHERE file = files.id)) "
                    "AND location GLOB '/*' AND path NOT NULL ORDER BY path, id",
                    "i", config_id);
    while (store_step(store, rows) && !is_interrupted()) {
        Input input = {(const char *)sqlite3_column_text(rows, PATH),
                       .location = (const char *)sqlite3_column_text(rows, LOCATION),
                       .position = (size_t)sqlite3_column_int64(rows, ID)};
        struct stat status;
        if (stat(input.location, &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size != sqlite3_column_int64(rows, SIZE) ||
            convert_to_nanoseconds(status.st_mtim) != sqlite3_column_int64(rows, MODIFIED) ||
            access(input.location, R_OK) != 0)
            continue;
        /* chmod and a restore from backup alter the change time, but not the content. */
        if (convert_to_nanoseconds(status.st_ctim) != sqlite3_column_int64(rows, CHANGED) &&
            read_head_hash(&input) != (uint64_t)sqlite3_column_int64(rows, HEAD))
            continue;
        input.path = copy_column_string(arena, rows, PATH);
        input.location = copy_column_string(arena, rows, LOCATION);
        PUSH(arena, inputs, arena_copy(arena, &input, 1, sizeof input));
    }
    return inputs;
}
