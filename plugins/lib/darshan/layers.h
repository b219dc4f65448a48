/* A log's files, and which records describe the same calls at different layers. */
#ifndef IOLENS_DARSHAN_LAYERS_H
#define IOLENS_DARSHAN_LAYERS_H

#include "darshan/columns.h"
#include "darshan/id_map.h"
#include "darshan/identity.h"

#define INTERFACE_BIT(interface) (1U << (interface))

/* The interfaces whose record ids are hashes of a path, apart from the libraries. */
constexpr unsigned PATH_INTERFACES = INTERFACE_BIT(INTERFACE_POSIX) |
                                     INTERFACE_BIT(INTERFACE_MPIIO) |
                                     INTERFACE_BIT(INTERFACE_STDIO);
constexpr unsigned LIBRARY_INTERFACES =
    INTERFACE_BIT(INTERFACE_HDF5) | INTERFACE_BIT(INTERFACE_PNETCDF);

/* From the file system upwards. */
typedef enum { LEVEL_SYSTEM, LEVEL_MPIIO, LEVEL_LIBRARY, LEVEL_COUNT } Level;

Interface get_module_interface(DarshanModule module);
Level get_interface_level(Interface interface);

typedef struct {
    unsigned interfaces; /* That have a record with this id. */
    unsigned levels;     /* Bits: the levels that recorded its calls, under any id. */
    uint32_t upper_file; /* 1 + the index of the file whose calls these implement, or 0. */
    double bytes[LEVEL_COUNT];
} LayeredFile;

/* Zero-initialize before use. `files[i]` has the id `ids.entries[i].id`. */
typedef struct {
    IdMap ids;
    LayeredFile *files;
    ByteBuffer storage;
} FileLayers;

/* Adds a record, and sets `index` to that of its file. */
iolens_status file_layers_add(iolens_host *host, FileLayers *layers, uint64_t id,
                              Interface interface, double bytes, uint32_t *index);

/* Completes `levels` for files that have different ids at different levels. It reads the file
 * names only if some file's bytes are missing from the level below. */
iolens_status file_layers_link(DarshanLog *log, FileLayers *layers);

void file_layers_add_to_identity(const FileLayers *layers, IdentitySums *sums);

static inline bool has_level(const LayeredFile *file, Level level) {
    return file->levels & 1U << level;
}

static inline bool has_level_below(const LayeredFile *file, Level level) {
    return file->levels & ((1U << level) - 1);
}

#endif
