#include "net/sender.h"

#include "base/error.h"
#include "base/limits.h"
#include "net/message.h"

/* The setup takes a quarter of the bytes of a small stream, so it is repeated as seldom as will let
 * a receiver start within a second and a half. It need not come before a keyframe: receivers keep
 * frames until it comes. */
#define SETUP_INTERVAL G_GUINT64_CONSTANT (1410000000)

struct _PlugSender {
  PlugSenderSettings settings;
  PlugDatagramFunc send;
  gpointer user_data;
  PlugSetup *setup;

  /* For another protocol. */
  const PlugProtocol *protocol;
  gpointer writer;
  guint64 first_time;

  /* For Plug's own. */
  GHmac *key;
  PlugDatagram next;
  GByteArray *out;
  GBytes *setup_body;
  guint64 setup_time; /* when it was last sent, or PLUG_NO_TIME */
  guint64 last_time;
};

PlugSender *
plug_sender_new (
    const PlugSenderSettings *settings, PlugDatagramFunc send, gpointer user_data, GError **error)
{
  g_autoptr (PlugSender) sender = g_new0 (PlugSender, 1);

  sender->settings = *settings;
  sender->settings.options.seed = settings->seed;
  sender->send = send;
  sender->user_data = user_data;
  sender->protocol = plug_protocol_is_foreign (settings->protocol) ? settings->protocol : NULL;
  if (sender->protocol != NULL)
    sender->writer = sender->protocol->writer_new (&sender->settings.options, send, user_data);
  sender->first_time = PLUG_NO_TIME;
  sender->key = plug_datagram_key_new (settings->key);
  sender->next.sequence = (guint16) settings->seed;
  sender->next.run = (settings->seed >> PLUG_DATAGRAM_SEQUENCE_BITS) % PLUG_DATAGRAM_N_RUNS;
  sender->out = g_byte_array_new ();

  if (!plug_protocol_check_key (settings->protocol, sender->key, error))
    return NULL;
  return g_steal_pointer (&sender);
}

void
plug_sender_free (PlugSender *sender)
{
  if (sender->protocol != NULL)
    sender->protocol->writer_free (sender->writer);
  g_clear_pointer (&sender->setup, plug_setup_unref);
  g_clear_pointer (&sender->key, g_hmac_unref);
  g_byte_array_unref (sender->out);
  g_bytes_unref (sender->setup_body);
  g_free (sender);
}

static guint
choose_player_id (const PlugSender *sender, const PlugHeader *header)
{
  if (sender->settings.player_id != 0)
    return sender->settings.player_id;
  if (header != NULL && header->player_id != 0 && header->player_id <= PLUG_MAX_SENDERS)
    return header->player_id;
  return 1;
}

static gboolean
set_own_setup (PlugSender *sender, const PlugSetup *setup, GError **error)
{
  g_autoptr (GBytes) body = plug_message_pack_setup (setup, error);

  if (body == NULL)
    return FALSE;
  if (sender->setup_body != NULL && g_bytes_equal (body, sender->setup_body))
    return TRUE;

  g_bytes_unref (sender->setup_body);
  sender->setup_body = g_steal_pointer (&body);
  sender->setup_time = PLUG_NO_TIME;
  sender->next.generation = (sender->next.generation + 1) % PLUG_DATAGRAM_N_GENERATIONS;
  sender->next.player_id = choose_player_id (sender, setup->header);
  sender->next.is_voice = setup->encoding == PLUG_ENCODING_OPUS;
  return TRUE;
}

static gboolean
set_other_setup (PlugSender *sender, const PlugSetup *setup, GError **error)
{
  const char *name = sender->protocol->name;

  if (setup->encoding == PLUG_ENCODING_OPUS)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the %s protocol carries no sound: voice needs protocol=plug", name);
  if (setup->encoding != PLUG_ENCODING_RAW)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the %s protocol carries raw frames only: decode them first, with plugdec", name);
  return sender->protocol->set_header (
      sender->writer, setup->header, choose_player_id (sender, setup->header), error);
}

gboolean
plug_sender_set_setup (PlugSender *sender, PlugSetup *setup, GError **error)
{
  g_clear_pointer (&sender->setup, plug_setup_unref);
  if (sender->protocol != NULL ? !set_other_setup (sender, setup, error)
                               : !set_own_setup (sender, setup, error))
    return FALSE;
  sender->setup = plug_setup_ref (setup);
  return TRUE;
}

static void
send_message (PlugSender *sender, PlugMessageType type, GBytes *body)
{
  PlugDatagram *next = &sender->next;
  gsize size;
  const guint8 *data = g_bytes_get_data (body, &size);
  gsize room = plug_datagram_get_room (sender->key, FALSE);

  if (size > room)
    room = plug_datagram_get_room (sender->key, TRUE);
  next->type = type;
  next->n_pieces = (guint) MAX ((size + room - 1) / room, 1);
  for (next->piece = 0; next->piece < next->n_pieces; next->piece++, next->sequence++) {
    gsize offset = next->piece * room;

    next->body_size = MIN (size - offset, room);
    next->body = next->body_size > 0 ? data + offset : NULL;
    plug_datagram_write (next, sender->key, sender->out);
    sender->send (sender->out->data, sender->out->len, sender->user_data);
  }
}

/* Whether the next packet, if it comes at the same pace, would be too late to bring the setup. */
static gboolean
is_setup_due (const PlugSender *sender, guint64 time)
{
  if (sender->setup_time == PLUG_NO_TIME || time < sender->last_time)
    return TRUE;
  return time + (time - sender->last_time) > sender->setup_time + SETUP_INTERVAL;
}

static gboolean
send_own (PlugSender *sender, const PlugPacket *packet, GError **error)
{
  PlugMessageType type;
  g_autoptr (GBytes) body = plug_message_pack_packet (packet, sender->setup->encoding, &type);

  if (g_bytes_get_size (body) > PLUG_MAX_MESSAGE_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT,
        "a buffer of %" G_GSIZE_FORMAT " bytes is more than the limit of 16 MiB on the network",
        g_bytes_get_size (body));

  sender->next.ticks = plug_datagram_ticks_from_time (packet->time);
  if (is_setup_due (sender, packet->time)) {
    send_message (sender, PLUG_MESSAGE_SETUP, sender->setup_body);
    sender->setup_time = packet->time;
  }
  send_message (sender, type, body);
  sender->last_time = packet->time;
  return TRUE;
}

gboolean
plug_sender_send (PlugSender *sender, const PlugPacket *packet, GError **error)
{
  static const float no_values[1];

  g_return_val_if_fail (sender->setup != NULL, FALSE);

  if (sender->protocol == NULL)
    return send_own (sender, packet, error);

  const float *values = NULL;

  if (packet->data != NULL)
    values =
        g_bytes_get_size (packet->data) > 0 ? g_bytes_get_data (packet->data, NULL) : no_values;

  /* Timecodes are sent as they are. Other times start at 0, where a float32 is most precise. */
  sender->first_time =
      sender->protocol->set_origin != NULL ? 0 : MIN (sender->first_time, packet->time);
  return sender->protocol->write (sender->writer, packet->time - sender->first_time, values, error);
}
