#include "net/reassembly.h"

static void
drop_message (PlugReassembly *self, PlugPartialMessage *message)
{
  GHashTableIter iter;
  gpointer piece;

  if (message->pieces == NULL)
    return;
  g_hash_table_iter_init (&iter, message->pieces);
  while (g_hash_table_iter_next (&iter, NULL, &piece))
    plug_memory_budget_release (self->budget, g_bytes_get_size (piece));
  g_clear_pointer (&message->pieces, g_hash_table_unref);
}

void
plug_reassembly_clear (PlugReassembly *self)
{
  for (guint i = 0; i < PLUG_REASSEMBLY_N_MESSAGES; i++)
    drop_message (self, &self->messages[i]);
}

static PlugPartialMessage *
find_message (PlugReassembly *self, gint64 id, guint n_pieces)
{
  for (guint i = 0; i < PLUG_REASSEMBLY_N_MESSAGES; i++) {
    if (self->messages[i].pieces != NULL && self->messages[i].id == id)
      return &self->messages[i];
  }

  PlugPartialMessage *message = &self->messages[self->next++ % PLUG_REASSEMBLY_N_MESSAGES];

  drop_message (self, message);
  *message = (PlugPartialMessage){ .id = id,
    .n_pieces = n_pieces,
    .pieces = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref) };
  return message;
}

static GBytes *
join_pieces (const PlugPartialMessage *message)
{
  GByteArray *body = g_byte_array_sized_new ((guint) message->size);

  for (guint i = 0; i < message->n_pieces; i++) {
    GBytes *piece = g_hash_table_lookup (message->pieces, GUINT_TO_POINTER (i));

    g_byte_array_append (body, g_bytes_get_data (piece, NULL), (guint) g_bytes_get_size (piece));
  }
  return g_byte_array_free_to_bytes (body);
}

gboolean
plug_reassembly_add (PlugReassembly *self, gint64 id, const PlugDatagram *datagram, GBytes **body)
{
  gsize size = datagram->body_size;

  if (datagram->n_pieces == 1) {
    *body = g_bytes_new (datagram->body, size);
    return TRUE;
  }

  PlugPartialMessage *message = find_message (self, id, datagram->n_pieces);
  gpointer number = GUINT_TO_POINTER (datagram->piece);

  if (g_hash_table_contains (message->pieces, number))
    return TRUE;
  if (size == 0 || datagram->n_pieces != message->n_pieces ||
      message->size + size > PLUG_MAX_MESSAGE_SIZE ||
      !plug_memory_budget_reserve (self->budget, size)) {
    plug_reassembly_clear (self);
    return FALSE;
  }

  g_hash_table_insert (message->pieces, number, g_bytes_new (datagram->body, size));
  message->size += size;
  if (g_hash_table_size (message->pieces) == message->n_pieces) {
    *body = join_pieces (message);
    drop_message (self, message);
  }
  return TRUE;
}
