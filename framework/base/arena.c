#include "base/arena.h"

#include "common/minmax.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, STRING_BLOCK_SIZE = 4096, HUGE_PAGE_SIZE = 2 << 20 };

struct ArenaBlock {
    alignas(ALIGNMENT) ArenaBlock *next;
    ArenaBlock *previous;
    size_t size;
};

static ArenaBlock *get_block(void *memory) {
    return (ArenaBlock *)memory - 1;
}

static void link_block(Arena *arena, ArenaBlock *block) {
    block->next = arena->head;
    block->previous = nullptr;
    if (arena->head)
        arena->head->previous = block;
    arena->head = block;
}

/* Large tables are accessed randomly; huge pages reduce the TLB misses. */
static void advise_huge_pages(char *memory, size_t size) {
    size_t padding = -(uintptr_t)memory % HUGE_PAGE_SIZE;
    if (size >= padding + HUGE_PAGE_SIZE)
        madvise(memory + padding, (size - padding) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
                MADV_HUGEPAGE);
}

void *arena_try_alloc(Arena *arena, size_t count, size_t item_size) {
    size_t size;
    void *memory;
    if (ckd_mul(&size, count, item_size) || size > SIZE_MAX / 2 ||
        posix_memalign(&memory, ALIGNMENT, sizeof(ArenaBlock) + size) != 0)
        return nullptr;
    advise_huge_pages(memory, size);
    ArenaBlock *block = memory;
    block->size = size;
    link_block(arena, block);
    return memset(block + 1, 0, size);
}

void exit_out_of_memory(void) {
    fputs("iolens: out of memory. Use fewer threads (-j), a smaller sweep or fewer inputs.\n",
          stderr);
    exit(EXIT_FAILURE);
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    void *memory = arena_try_alloc(arena, count, item_size);
    if (!memory)
        exit_out_of_memory();
    return memory;
}

void *arena_resize(Arena *arena, void *memory, size_t count, size_t item_size) {
    void *resized = arena_alloc(arena, count, item_size);
    if (memory)
        memcpy(resized, memory, min_size(get_block(memory)->size, count * item_size));
    arena_release(arena, memory);
    return resized;
}

void *arena_copy(Arena *arena, const void *memory, size_t count, size_t item_size) {
    void *copy = arena_alloc(arena, count, item_size);
    return count ? memcpy(copy, memory, count * item_size) : copy;
}

void *arena_grow_list(Arena *arena, void *items, size_t count, size_t item_size) {
    if (items && get_block(items)->size > count * item_size)
        return items;
    return arena_resize(arena, items, max_size(4, 2 * count), item_size);
}

static char *allocate_string(Arena *arena, size_t length) {
    if (length >= arena->string_capacity) {
        arena->string_capacity = max_size(STRING_BLOCK_SIZE, length + 1);
        arena->string_buffer = arena_alloc(arena, arena->string_capacity, 1);
    }
    char *string = arena->string_buffer;
    arena->string_buffer += length + 1;
    arena->string_capacity -= length + 1;
    return string;
}

char *arena_copy_string(Arena *arena, const char *string, size_t length) {
    return memcpy(allocate_string(arena, length), string, length);
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    char *formatted;
    int length = vasprintf(&formatted, format, arguments);
    if (length < 0)
        exit_out_of_memory();
    char *string = arena_copy_string(arena, formatted, (size_t)length);
    free(formatted);
    return string;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

void arena_release(Arena *arena, void *memory) {
    if (!memory)
        return;
    ArenaBlock *block = get_block(memory);
    if (block->next)
        block->next->previous = block->previous;
    if (block->previous)
        block->previous->next = block->next;
    else
        arena->head = block->next;
    free(block);
}

void arena_merge(Arena *arena, Arena *source) {
    for (ArenaBlock *block = source->head, *next; block; block = next) {
        next = block->next;
        link_block(arena, block);
    }
    *source = (Arena){};
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->head, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){};
}
