/* Puts together the messages that come in several datagrams. */
#pragma once

#include "net/budget.h"
#include "net/datagram.h"

/* A message that is still not whole when this many others have begun is given up. */
#define PLUG_PIECES_N_MESSAGES 4

typedef struct {
  gint64 id;
  guint n_pieces;
  gsize size;
  GHashTable *pieces; /* GBytes by number; NULL if this is not in use */
} PlugPartialMessage;

/* Start from zeros, but for @budget. */
typedef struct {
  PlugBudget *budget;
  PlugPartialMessage messages[PLUG_PIECES_N_MESSAGES];
  guint next;
} PlugPieces;

void plug_pieces_clear (PlugPieces *pieces);

/* Adds a piece of the message @id, and sets @body once that is whole. FALSE if the piece disagrees
 * with the others, or there is no room for it. */
gboolean plug_pieces_add (
    PlugPieces *pieces, gint64 id, const PlugDatagram *datagram, GBytes **body);
