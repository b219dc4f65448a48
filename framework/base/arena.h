/* Region allocator: arena_free releases all allocations. Not thread-safe. */
#ifndef IOLENS_BASE_ARENA_H
#define IOLENS_BASE_ARENA_H

#include <iolens/plugin.h>
#include <stdarg.h>

typedef struct ArenaBlock ArenaBlock;

/* Zero-initialize before use. */
typedef struct {
    ArenaBlock *head;
    char *string_buffer; /* Unused tail of the block that strings are packed into. */
    size_t string_capacity;
} Arena;

/* Returns zeroed memory aligned to 64 bytes, or NULL if the allocation fails. */
void *arena_try_alloc(Arena *arena, size_t count, size_t item_size);

/* The following functions call exit_out_of_memory if the allocation fails. */
[[gnu::returns_nonnull]] void *arena_alloc(Arena *arena, size_t count, size_t item_size);
[[gnu::returns_nonnull]] void *arena_resize(Arena *arena, void *memory, size_t count,
                                            size_t item_size);
[[gnu::returns_nonnull]] void *arena_copy(Arena *arena, const void *memory, size_t count,
                                          size_t item_size);
char *arena_copy_string(Arena *arena, const char *string, size_t length);
[[gnu::returns_nonnull]] char *arena_format(Arena *arena, const char *format, ...) IOLENS_PRINTF(2);
char *arena_vformat(Arena *arena, const char *format, va_list arguments);
[[noreturn]] void exit_out_of_memory(void);

/* Frees one allocation. `memory` may be NULL, but not a string from arena_copy_string or
 * arena_format. */
void arena_release(Arena *arena, void *memory);
/* Transfers all allocations of `source` to `arena` and resets `source`. */
void arena_merge(Arena *arena, Arena *source);
void arena_free(Arena *arena);

#define NEW(arena, Type, count) ((Type *)arena_alloc((arena), (count), sizeof(Type)))

/* A dynamic array; zero-initialize before use. PUSH may reallocate `items`. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        typeof(Type) *items;                                                                       \
        size_t count;                                                                              \
    }
#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        typeof(*(list).items) pushed_item = __VA_ARGS__;                                           \
        (list).items =                                                                             \
            arena_grow_list((arena), (list).items, (list).count, sizeof(typeof(pushed_item)));     \
        (list).items[(list).count++] = pushed_item;                                                \
    } while (0)
[[gnu::returns_nonnull]] void *arena_grow_list(Arena *arena, void *items, size_t count,
                                               size_t item_size);

typedef LIST(const char *) StringList;

#endif
