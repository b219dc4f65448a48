/* Writes small seed logs with every module to the working directory. Most are uncompressed, because
 * a checksum would reject mutated bytes before they reach the parser. */
#include "support/log_writer.h"

static void add_layers(TestLog *log) {
    log_add_record(log, POSIX, 4, POSIX_WORDS, 1, 0, "0=1 4=2 15=4096 41=2 71=1.0 75=3.0 78=0.5");
    log_add_record(log, POSIX, 4, POSIX_WORDS, 2, -1, "0=4 3=8 14=800 29=8 70=2.0 74=5.0 83=0.5");
    log_add_record(log, MPIIO, 3, MPIIO_WORDS, 2, -1, "1=4 4=4 14=800 52=2.0 56=5.0 65=0.5");
    log_add_record(log, H5F, 3, 10, 2, -1, "0=1");
    log_add_record(log, H5D, 2, 114, 3, -1, "0=2 1=1 2=1");
    log_add_record(log, LUSTRE, 2, 15, 1, 0, "0=1 1=2 2=1048576 3=2 11=5 12=6");
    log_add_record(log, STDIO, 2, STDIO_WORDS, 4, 1, "0=1 3=5 6=90 19=1.0 23=2.0");
    log_add_record(log, DXT_POSIX, 1, 21, 1, 0, "9=2 13=1.0 14=1.5 17=2.5 18=3.0");
    log_add_record(log, HEATMAP, 1, 10, 16592106915301738621U, 0, "0=3.2 1=2 4=9 7=9");
    log_add_record(log, DFS, 1, 73, 5, 0, "0=1");
    log_add_record(log, DAOS, 1, 87, 6, 0, "0=1");
}

static void write_legacy_log(const char *version, bool big_endian, size_t word_count) {
    LogBuffer log = legacy_log_create(version, big_endian, "");
    legacy_log_add_record(&log, big_endian, word_count, 1, 0, "11=2 12=3 13=1 47=100 48=200");
    legacy_log_add_record(&log, big_endian, word_count, 2, -1, "1=4 4=4 12=3 13=1 48=200");
    write_bytes(version, log.items, log.count);
}

int main(void) {
    for (int variant = 0; variant < 4; variant++) {
        TestLog log = {"3.41", .big_endian = variant == 3, .compression = variant < 3 ? variant : 2,
                       .file_name = "/scratch/out", .words_per_stream = 100};
        add_layers(&log);
        log_write(&log, TEXT("3.41-%d", variant));
    }
    for (unsigned version = 1; version <= 3; version += 2) {
        TestLog log = {version == 1 ? "3.00" : "3.10", .compression = LOG_UNCOMPRESSED,
                       .file_name = "/scratch/out"};
        log_add_record(&log, POSIX, version, version == 1 ? 85 : 83, 1, 0, "0=1 2=2");
        log_add_record(&log, MPIIO, 1, 68, 1, 0, "0=1 3=2");
        log_add_record(&log, 4, 1, 6, 1, 0, "0=1");
        log_add_record(&log, 6, 1, 9, 1, 0, "3=65536 4=2 5=1 6=2");
        log_write(&log, log.version);
    }
    write_legacy_log("1.21", true, 145);
    write_legacy_log("2.01", true, CP_WORDS);
    write_legacy_log("2.06", false, CP_WORDS);
    arena_free(&scratch);
    return 0;
}
