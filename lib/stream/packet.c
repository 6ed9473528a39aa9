#include "stream/packet.h"

PlugSetup *
plug_setup_new (PlugEncoding encoding, PlugHeader *header)
{
  PlugSetup *setup = g_atomic_rc_box_new0 (PlugSetup);

  setup->encoding = encoding;
  setup->time_reference = PLUG_NO_TIME;
  setup->codec_headers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  if (header != NULL) {
    setup->header = plug_header_ref (header);
    setup->name = g_strdup (header->name);
    setup->player_id = header->player_id;
  }
  return setup;
}

PlugSetup *
plug_setup_ref (PlugSetup *setup)
{
  return g_atomic_rc_box_acquire (setup);
}

static void
clear_setup (gpointer data)
{
  PlugSetup *setup = data;

  g_clear_pointer (&setup->header, plug_header_unref);
  g_ptr_array_unref (setup->codec_headers);
  g_bytes_unref (setup->description);
  g_free (setup->sample_format);
  g_free (setup->name);
}

void
plug_setup_unref (PlugSetup *setup)
{
  g_atomic_rc_box_release_full (setup, clear_setup);
}

PlugSetup *
plug_setup_rename (PlugSetup *setup, const char *name, guint player_id, GError **error)
{
  if (setup->encoding == PLUG_ENCODING_UNKNOWN ||
      (g_strcmp0 (setup->name, name) == 0 && setup->player_id == player_id))
    return plug_setup_ref (setup);

  if (setup->header != NULL) {
    g_autoptr (PlugHeader) header = plug_header_copy (setup->header);

    header->name = plug_header_keep_string (header, name);
    header->player_id = player_id;
    return plug_header_seal (header, error) ? plug_setup_new (setup->encoding, header) : NULL;
  }

  PlugSetup *copy = plug_setup_new (setup->encoding, NULL);

  copy->name = g_utf8_make_valid (name != NULL ? name : "", -1);
  copy->player_id = player_id;
  copy->rate = setup->rate;
  copy->channels = setup->channels;
  copy->channel_mask = setup->channel_mask;
  copy->time_reference = setup->time_reference;
  copy->sample_format = g_strdup (setup->sample_format);
  for (guint i = 0; i < setup->codec_headers->len; i++)
    g_ptr_array_add (copy->codec_headers, g_bytes_ref (setup->codec_headers->pdata[i]));
  return copy;
}

guint
plug_setup_frame_size (const PlugSetup *setup)
{
  const char *format = setup->sample_format;

  if (setup->encoding != PLUG_ENCODING_PCM || format == NULL || *format == '\0')
    return 0;

  /* S24_32LE takes 32 bits, and S18LE and S20LE take 24. */
  const char *padded = strchr (format, '_');
  guint64 bits = g_ascii_strtoull (padded != NULL ? padded + 1 : format + 1, NULL, 10);

  return bits <= 64 ? (guint) (bits + 7) / 8 * setup->channels : 0;
}

PlugPacket *
plug_packet_new (PlugSetup *setup, guint64 time, guint64 duration, GBytes *data)
{
  PlugPacket *packet = g_new (PlugPacket, 1);

  *packet = (PlugPacket){
    .setup = setup != NULL ? plug_setup_ref (setup) : NULL,
    .time = time,
    .duration = duration,
    .data = data,
  };
  return packet;
}

void
plug_packet_free (PlugPacket *packet)
{
  g_clear_pointer (&packet->setup, plug_setup_unref);
  g_bytes_unref (packet->data);
  g_free (packet);
}
