/* The four datagram formats, through the whole receiver. An input is a run of datagrams. */
#include "net/receiver.h"

#include "net/protocols.h"
#include "net/sender.h"
#include "net/trackers/livelink.h"
#include "target.h"

#define INTERVAL 20000000
#define CRC_SIZE 2

/* Nearly every change to one of Plug's datagrams would otherwise end at its check. */
static void
mend_crc (guint8 *data, gsize size)
{
  guint crc = 0xffff;

  for (gsize i = 0; i + CRC_SIZE < size; i++) {
    crc ^= (guint) data[i] << 8;
    for (guint bit = 0; bit < 8; bit++)
      crc = (crc << 1 ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  if (size >= CRC_SIZE) {
    data[size - 2] = (guint8) (crc >> 8);
    data[size - 1] = (guint8) crc;
  }
}

/* Returns how many items had data. */
static guint
drain (PlugReceiver *receiver)
{
  guint n_data = 0;

  for (PlugNetItem *item; (item = plug_receiver_pop (receiver)) != NULL;
       plug_net_item_free (item)) {
    if (item->kind == PLUG_NET_DATA && item->packet.setup->encoding == PLUG_ENCODING_RAW)
      REQUIRE (g_bytes_get_size (item->packet.data) ==
          item->packet.setup->header->n_values * sizeof (float));
    n_data += item->kind == PLUG_NET_DATA;
  }
  return n_data;
}

static gboolean
receive (const PlugProtocol *protocol, const guint8 *data, gsize size)
{
  /* The size chooses the settings, so that every one is tried. */
  PlugReceiverSettings settings = {
    .protocol = size & 1 ? protocol : NULL,
    .latency = 2 * INTERVAL,
    .drop_late = (size & 2) != 0,
    .follow_one = (size & 4) != 0,
    .timeout = 10 * INTERVAL,
  };
  g_autoptr (PlugReceiver) receiver = plug_receiver_new (&settings, NULL);
  PlugCursor input = plug_cursor (data, size);
  PlugAddress from = { .port = 1 };
  guint64 now = 0;
  guint n_data = 0;

  for (GBytes *piece; (piece = fuzz_take_piece (&input)) != NULL; now += INTERVAL) {
    gsize length;
    g_autofree guint8 *datagram = g_bytes_unref_to_data (piece, &length);

    if (protocol == &plug_own_protocol)
      mend_crc (datagram, length);
    /* An empty piece stands for a change of sender. */
    if (length == 0)
      from.port ^= 2;
    else
      plug_receiver_add (receiver, datagram, length, &from, now);
    plug_receiver_advance (receiver, now);
    n_data += drain (receiver);
  }
  plug_receiver_finish (receiver);
  return n_data + drain (receiver) > 0;
}

static void
on_datagram (const guint8 *data, gsize size, gpointer input)
{
  fuzz_append_piece (input, data, size);
}

static void
add_seed (const PlugProtocol *protocol, GPtrArray *seeds)
{
  GByteArray *input = g_byte_array_new ();
  g_autoptr (PlugHeader) header = fuzz_sample_header ();
  g_autoptr (PlugClip) clip = fuzz_sample_clip (header, 5);
  g_autoptr (PlugSetup) setup = plug_setup_new (PLUG_ENCODING_RAW, header);
  g_autoptr (PlugSender) sender =
      plug_sender_new (&(PlugSenderSettings){ .protocol = protocol }, on_datagram, input, NULL);

  REQUIRE (plug_sender_set_setup (sender, setup, NULL));
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    g_autoptr (GBytes) frame =
        entry.values != NULL ? g_bytes_new (entry.values, header->n_values * sizeof (float)) : NULL;
    PlugPacket item = {
      .time = entry.time,
      .duration = entry.duration,
      .data = frame,
    };

    REQUIRE (plug_sender_send (sender, &item, NULL));
  }
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (input));
}

#define DEFINE_TARGET(name, protocol) \
  static gboolean run_##name (const guint8 *data, gsize size) \
  { \
    return receive (protocol, data, size); \
  } \
  static void add_##name##_seeds (GPtrArray *seeds) \
  { \
    add_seed (protocol, seeds); \
  } \
  const FuzzTarget fuzz_##name = { #name, run_##name, add_##name##_seeds }

DEFINE_TARGET (plug, &plug_own_protocol);
DEFINE_TARGET (avatar, &plug_avatar_protocol);
DEFINE_TARGET (vmc, &plug_vmc_protocol);
DEFINE_TARGET (livelink, &plug_livelink_protocol);
