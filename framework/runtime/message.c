#include "runtime/message.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };
static const size_t NULL_PART_LENGTH = SIZE_MAX;

void message_append(Message *message, const void *bytes, size_t length) {
    PUSH(&message->arena, message->parts, {bytes, bytes ? length : 0});
}

void message_append_string(Message *message, const char *string) {
    message_append(message, string, string ? strlen(string) + 1 : 0);
}

iolens_state message_read_bytes(Message *message) {
    if (message->read_index == message->parts.count)
        abort(); /* Sender and receiver are the same program, so this is a bug. */
    return message->parts.items[message->read_index++];
}

iolens_state message_read_copy(Message *message, Arena *arena) {
    iolens_state part = message_read_bytes(message);
    return (iolens_state){part.bytes ? arena_copy(arena, part.bytes, part.length, 1) : nullptr,
                          part.length};
}

void message_serialize(FILE *file, const Message *message) {
    fwrite(&message->parts.count, sizeof(size_t), 1, file);
    for (size_t i = 0; i < message->parts.count; i++)
        fwrite(message->parts.items[i].bytes ? &message->parts.items[i].length : &NULL_PART_LENGTH,
               sizeof(size_t), 1, file);
    for (size_t i = 0; i < message->parts.count; i++)
        if (message->parts.items[i].bytes)
            fwrite(message->parts.items[i].bytes, 1, message->parts.items[i].length, file);
}

bool message_deserialize(FILE *file, Message *message) {
    size_t count, total_size = 0;
    if (fread(&count, sizeof count, 1, file) != 1)
        return false;
    size_t *lengths = NEW(&message->arena, size_t, count);
    if (fread(lengths, sizeof *lengths, count, file) != count)
        return false;
    for (size_t i = 0; i < count; i++)
        total_size += lengths[i] == NULL_PART_LENGTH
                          ? 0
                          : (lengths[i] + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    char *bytes = NEW(&message->arena, char, total_size);
    for (size_t i = 0; i < count; i++) {
        message_append(message, lengths[i] == NULL_PART_LENGTH ? nullptr : bytes, lengths[i]);
        if (lengths[i] == NULL_PART_LENGTH)
            continue;
        if (fread(bytes, 1, lengths[i], file) != lengths[i])
            return false;
        bytes += (lengths[i] + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    return true;
}
