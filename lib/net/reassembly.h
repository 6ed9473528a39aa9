/* Puts together the messages that come in several datagrams. */
#pragma once

#include "net/datagram.h"
#include "net/memory-budget.h"

/* A message that is still not whole when this many others have begun is given up. */
#define PLUG_REASSEMBLY_N_MESSAGES 4

typedef struct {
  gint64 id;
  guint n_pieces;
  gsize size;
  GHashTable *pieces; /* GBytes by number; NULL if this is not in use */
} PlugPartialMessage;

/* Start from zeros, but for @budget. */
typedef struct {
  PlugMemoryBudget *budget;
  PlugPartialMessage messages[PLUG_REASSEMBLY_N_MESSAGES];
  guint next;
} PlugReassembly;

void plug_reassembly_clear (PlugReassembly *self);

/* Adds a piece of the message @id, and sets @body once that is whole. FALSE if the piece disagrees
 * with the others, or there is no room for it. */
gboolean plug_reassembly_add (
    PlugReassembly *self, gint64 id, const PlugDatagram *datagram, GBytes **body);
