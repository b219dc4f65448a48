/* An IPC message: a sequence of byte ranges (parts) that are read in the order appended. */
#ifndef IOLENS_RUNTIME_MESSAGE_H
#define IOLENS_RUNTIME_MESSAGE_H

#include "base/arena.h"

#include <stdio.h>

/* Zero-initialize before use, and free `arena` afterwards. */
typedef struct {
    Arena arena;
    LIST(iolens_state) parts;
    size_t read_index;
} Message;

/* `bytes` is not copied. A NULL part is read as NULL. */
void message_append(Message *message, const void *bytes, size_t length);
void message_append_string(Message *message, const char *string);
#define MESSAGE_APPEND_ARRAY(message, items, count)                                                \
    message_append((message), (items), (count) * sizeof *(items))
/* Appends a copy of one value, which must contain no pointers. */
#define MESSAGE_APPEND_VALUE(message, Type, ...)                                                   \
    message_append((message),                                                                      \
                   arena_copy(&(message)->arena, &(Type){__VA_ARGS__}, 1, sizeof(Type)),           \
                   sizeof(Type))

iolens_state message_read_bytes(Message *message);
/* Like message_read_bytes, but returns a copy allocated in `arena`. */
iolens_state message_read_copy(Message *message, Arena *arena);
static inline const void *message_read_pointer(Message *message) {
    return message_read_bytes(message).bytes;
}
#define MESSAGE_READ_VALUE(message, Type) (*(const Type *)message_read_pointer(message))

void message_serialize(FILE *file, const Message *message);
/* Appends the parts read from `file` to `message`, each aligned to 64 bytes. Returns false if the
 * stream is truncated. */
bool message_deserialize(FILE *file, Message *message);

#endif
