/* Serializes a table as parts of a message. */
#ifndef IOLENS_RUNTIME_TABLE_MESSAGE_H
#define IOLENS_RUNTIME_TABLE_MESSAGE_H

#include "runtime/message.h"
#include "table/table.h"

/* Transfers the memory of `table` to `message` and resets `table`. */
void message_append_table(Message *message, Table *table);
/* Appends the rows of the next table in `message` to `table`, matching columns by name. */
void message_read_table(Message *message, Table *table);

#endif
