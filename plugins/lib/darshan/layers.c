#include "darshan/layers.h"

#include "common/distinct.h"
#include "common/try.h"

#include <string.h>

Interface get_module_interface(DarshanModule module) {
    static const Interface INTERFACES[DARSHAN_LAYER_COUNT] = {
        [DARSHAN_POSIX] = INTERFACE_POSIX,
        [DARSHAN_STDIO] = INTERFACE_STDIO,
        [DARSHAN_DAOS] = INTERFACE_DAOS,
        [DARSHAN_DFS] = INTERFACE_DFS,
        [DARSHAN_MPIIO] = INTERFACE_MPIIO,
        [DARSHAN_H5F] = INTERFACE_HDF5,
        [DARSHAN_H5D] = INTERFACE_HDF5,
        [DARSHAN_PNETCDF_FILE] = INTERFACE_PNETCDF,
        [DARSHAN_PNETCDF_VAR] = INTERFACE_PNETCDF,
    };
    return INTERFACES[module];
}

Level get_interface_level(Interface interface) {
    return INTERFACE_BIT(interface) & LIBRARY_INTERFACES ? LEVEL_LIBRARY
           : interface == INTERFACE_MPIIO                ? LEVEL_MPIIO
                                                         : LEVEL_SYSTEM;
}

iolens_status file_layers_add(iolens_host *host, FileLayers *layers, uint64_t id,
                              Interface interface, double bytes, uint32_t *index) {
    size_t file_count = layers->ids.count;
    const IdEntry *entry = id_map_find_or_add(host, &layers->ids, id);
    if (!entry)
        return IOLENS_NO_MEMORY;
    if (layers->ids.count > file_count)
        TRY(bytes_append(host, &layers->storage, &(LayeredFile){}, sizeof(LayeredFile)));
    layers->files = (LayeredFile *)layers->storage.data;
    *index = (uint32_t)(entry - layers->ids.entries);
    LayeredFile *file = &layers->files[*index];
    file->interfaces |= INTERFACE_BIT(interface);
    file->levels |= 1U << get_interface_level(interface);
    file->bytes[get_interface_level(interface)] += bytes;
    return IOLENS_OK;
}

void file_layers_add_to_identity(const FileLayers *layers, IdentitySums *sums) {
    for (size_t i = 0; i < layers->ids.count; i++)
        if (layers->files[i].interfaces & PATH_INTERFACES)
            identity_add_file(sums, layers->ids.entries[i].id);
}

/* The bytes of MPI-IO or a library, if most of them are missing from the file's own POSIX or STDIO
 * records. HDF5's subfiling driver leaves only a stub under the file's name. */
static double count_unmatched_bytes(const LayeredFile *file) {
    double upper_bytes = file->bytes[file->bytes[LEVEL_MPIIO] > 0 ? LEVEL_MPIIO : LEVEL_LIBRARY];
    return upper_bytes > 2 * file->bytes[LEVEL_SYSTEM] ? upper_bytes : 0;
}

typedef struct {
    iolens_host *host;
    FileLayers *layers;
    /* Hashes of parts of the unmatched files' names, each with 1 + the file's index. */
    IdMap suffixes, stems;
    bool *is_named; /* By file. */
} NameMatcher;

static LayeredFile *find_file(const NameMatcher *matcher, uint64_t id) {
    const IdEntry *entry = id_map_find(&matcher->layers->ids, id);
    return entry ? &matcher->layers->files[entry - matcher->layers->ids.entries] : nullptr;
}

static iolens_status add_key(const NameMatcher *matcher, IdMap *keys, const char *key,
                             size_t length, const LayeredFile *file) {
    IdEntry *entry = id_map_find_or_add(matcher->host, keys, hash_bytes(key, length));
    if (entry)
        entry->integer_value = (uint64_t)(file - matcher->layers->files) + 1;
    return entry ? IOLENS_OK : IOLENS_NO_MEMORY;
}

static const char *get_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static iolens_status index_upper_name(void *context, const DarshanFile *name_entry) {
    NameMatcher *matcher = context;
    const LayeredFile *file = find_file(matcher, name_entry->id);
    if (!file || count_unmatched_bytes(file) == 0)
        return IOLENS_OK;
    /* darshan-convert --obfuscate replaces a name with a decimal hash. */
    const char *name = name_entry->name, *base_name = get_base_name(name);
    size_t digit_count = strspn(base_name, "0123456789");
    matcher->is_named[file - matcher->layers->files] =
        base_name[digit_count] || (digit_count && digit_count < 6);
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        TRY(add_key(matcher, &matcher->suffixes, slash + 1, strlen(slash + 1), file));
    if (!(file->interfaces & INTERFACE_BIT(INTERFACE_HDF5)))
        return IOLENS_OK;
    const char *stem_end = base_name + strcspn(base_name, "%");
    stem_end -= stem_end - base_name > 3 && strcmp(stem_end - 3, ".h5") == 0 ? 3 : 0;
    return add_key(matcher, &matcher->stems, name, (size_t)(stem_end - name), file);
}

/* The runtime strips an MPI-IO, HDF5 or PnetCDF name up to the first ':', which it treats as a
 * ROMIO prefix, and resolves the remainder against the working directory. HDF5's split, multi,
 * family and subfiling drivers append to the name. */
static const IdEntry *find_upper_entry(const NameMatcher *matcher, const char *name) {
    const IdEntry *entry = nullptr;
    for (const char *colon = name; !entry && (colon = strchr(colon, ':')); colon++) {
        const char *suffix = colon + 1 + (colon[1] == '/');
        entry = id_map_find(&matcher->suffixes, hash_bytes(suffix, strlen(suffix)));
    }
    const char *base_name = get_base_name(name);
    for (const char *end = name + strlen(name);
         !entry && matcher->stems.count && --end > base_name;)
        if (strchr("-._0123456789", *end))
            entry = id_map_find(&matcher->stems, hash_bytes(name, (size_t)(end - name)));
    return entry;
}

static iolens_status link_lower_name(void *context, const DarshanFile *name_entry) {
    const NameMatcher *matcher = context;
    LayeredFile *file = find_file(matcher, name_entry->id);
    if (!file || file->interfaces & LIBRARY_INTERFACES || file->bytes[LEVEL_SYSTEM] == 0)
        return IOLENS_OK;
    const IdEntry *entry = find_upper_entry(matcher, name_entry->name);
    LayeredFile *upper = entry ? &matcher->layers->files[entry->integer_value - 1] : nullptr;
    if (upper && upper != file &&
        !(file->interfaces & upper->interfaces & INTERFACE_BIT(INTERFACE_MPIIO))) {
        file->upper_file = (uint32_t)entry->integer_value;
        file->levels = upper->levels |= file->levels;
    }
    return IOLENS_OK;
}

static bool is_plain_posix(const LayeredFile *file) {
    return file->interfaces == INTERFACE_BIT(INTERFACE_POSIX) && !file->upper_file;
}

/* Without names, the remaining POSIX files implement the unmatched ones if their bytes suffice. */
static void link_unnamed_files(FileLayers *layers, const bool *is_named) {
    double upper_bytes = 0, posix_bytes = 0;
    unsigned levels = 1U << LEVEL_SYSTEM;
    for (size_t i = 0; i < layers->ids.count; i++) {
        const LayeredFile *file = &layers->files[i];
        posix_bytes += is_plain_posix(file) ? file->bytes[LEVEL_SYSTEM] : 0;
        if (!is_named[i] && !has_level(file, LEVEL_SYSTEM)) {
            upper_bytes += count_unmatched_bytes(file);
            levels |= file->levels;
        }
    }
    for (size_t i = 0; upper_bytes > 0 && posix_bytes >= upper_bytes && i < layers->ids.count;
         i++) {
        LayeredFile *file = &layers->files[i];
        if (is_plain_posix(file))
            file->levels |= levels;
        else if (!is_named[i])
            file->levels |= 1U << LEVEL_SYSTEM;
    }
}

iolens_status file_layers_link(DarshanLog *log, FileLayers *layers) {
    bool has_unmatched = false;
    for (size_t i = 0; i < layers->ids.count; i++)
        has_unmatched |= count_unmatched_bytes(&layers->files[i]) > 0;
    if (!has_unmatched)
        return IOLENS_OK;
    NameMatcher matcher = {log->host, layers};
    ALLOCATE(log->host, matcher.is_named, layers->ids.count);
    TRY(darshan_visit_files(log, index_upper_name, &matcher));
    TRY(darshan_visit_files(log, link_lower_name, &matcher));
    /* In a partial log, the POSIX record may be one of those that are missing. */
    if (!log->job.is_partial)
        link_unnamed_files(layers, matcher.is_named);
    return IOLENS_OK;
}
