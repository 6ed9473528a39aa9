/* The samples of a WAV file, two channels at a time. docs/format-pcm.md is the specification. */
#include "codec/exact/exact.h"

#include "base/error.h"
#include "codec/exact/pcm/flac.h"
#include "codec/exact/pcm/floats.h"

#define FLOAT_FLAG 0x80
/* Each pair of channels starts libFLAC anew, which is slow beside a handful of samples. */
#define MAX_CHANNELS 1024

/* A pair of channels, or the last of an odd number, and the integers that FLAC sees of them. */
typedef struct {
  PlugPcmChannel channels[2];
  PlugFlacSignal signal;
} Group;

static gboolean
is_supported (const PlugPcmLayout *layout, gsize size)
{
  guint width = layout->sample_size;

  return (layout->is_float ? width == 4 || width == 8 : width >= 1 && width <= 4) &&
      layout->channels >= 1 && layout->channels <= MAX_CHANNELS && size > 0 &&
      size % ((gsize) layout->channels * width) == 0;
}

static gint32 *
new_integers (const PlugPcmLayout *layout, gsize size)
{
  return g_new (gint32, size / layout->sample_size / layout->channels * MIN (layout->channels, 2));
}

static Group
group_at (guint first, const PlugPcmLayout *layout, guint8 *data, gsize size, gint32 *integers)
{
  gsize stride = (gsize) layout->channels * layout->sample_size;
  Group group = { .signal = { .n_channels = MIN (layout->channels - first, 2),
                      .length = size / stride,
                      .depth = layout->is_float ? PLUG_FLOATS_DEPTH : 8 * layout->sample_size } };

  for (gsize i = 0; i < group.signal.n_channels; i++) {
    group.channels[i] = (PlugPcmChannel){ data + (first + i) * layout->sample_size, stride,
      group.signal.length, layout->sample_size };
    group.signal.channels[i] = integers + i * group.signal.length;
  }
  return group;
}

static void
read_integers (PlugPcmChannel channel, gint32 *integers)
{
  gint64 half = (gint64) 1 << (8 * channel.sample_size - 1);
  gint64 sign = channel.sample_size > 1 ? half : 0;

  for (gsize i = 0; i < channel.length; i++)
    integers[i] = (gint32) (((gint64) plug_pcm_channel_get (&channel, i) ^ sign) - half);
}

static void
write_integers (const gint32 *integers, PlugPcmChannel channel)
{
  guint32 offset = channel.sample_size > 1 ? 0 : 128;

  for (gsize i = 0; i < channel.length; i++)
    plug_pcm_channel_set (&channel, i, (guint32) integers[i] + offset);
}

static void
append_part (GByteArray *out, const guint8 *data, gsize size)
{
  plug_append_varint (out, size);
  g_byte_array_append (out, data, (guint) size);
}

static PlugCursor
read_part (PlugCursor *coded)
{
  guint64 size = plug_cursor_varint (coded);
  const guint8 *data = plug_cursor_read (coded, size);

  return plug_cursor (data, data != NULL ? size : 0);
}

static void
encode_floats (const Group *group, guint index, GByteArray *out)
{
  PlugBitWriter details = { 0 };
  g_autoptr (GByteArray) escapes = g_byte_array_new ();

  plug_floats_split (&group->channels[index],
      &group->channels[group->signal.n_channels - 1 - index], group->signal.channels[index],
      &details, escapes);
  append_part (out, details.data, (details.n_bits + 7) / 8);
  g_free (details.data);
  plug_append_varint (out, escapes->len / group->channels[index].sample_size);
  if (escapes->len > 0) {
    g_autoptr (GBytes) coded = plug_lzma_encode (escapes->data, escapes->len);

    append_part (out, g_bytes_get_data (coded, NULL), g_bytes_get_size (coded));
  }
}

static gboolean
decode_floats (PlugCursor *coded, const gint32 *integers, const PlugPcmChannel *channel)
{
  PlugCursor details = read_part (coded);
  guint64 n_escapes = plug_cursor_varint (coded);

  if (n_escapes > channel->length)
    return FALSE;

  gsize size = n_escapes * channel->sample_size;
  g_autofree guint8 *escapes = g_malloc (size);

  return (size == 0 || plug_lzma_decode (read_part (coded), escapes, size, NULL)) &&
      plug_floats_join (integers, details, plug_cursor (escapes, size), channel);
}

static gboolean
encode_group (const Group *group, gboolean is_float, GByteArray *out)
{
  g_autoptr (GByteArray) rest = g_byte_array_new ();

  for (guint i = 0; i < group->signal.n_channels; i++) {
    if (is_float)
      encode_floats (group, i, rest);
    else
      read_integers (group->channels[i], group->signal.channels[i]);
  }

  g_autoptr (GBytes) frames = plug_flac_encode (&group->signal);

  if (frames == NULL)
    return FALSE;
  append_part (out, g_bytes_get_data (frames, NULL), g_bytes_get_size (frames));
  g_byte_array_append (out, rest->data, rest->len);
  return TRUE;
}

static gboolean
decode_group (PlugCursor *coded, gboolean is_float, const Group *group)
{
  if (!plug_flac_decode (read_part (coded), &group->signal))
    return FALSE;
  for (guint i = 0; i < group->signal.n_channels; i++) {
    if (!is_float)
      write_integers (group->signal.channels[i], group->channels[i]);
    else if (!decode_floats (coded, group->signal.channels[i], &group->channels[i]))
      return FALSE;
  }
  return TRUE;
}

GBytes *
plug_pcm_encode (const guint8 *data, gsize size, const PlugPcmLayout *layout)
{
  if (!is_supported (layout, size))
    return NULL;

  g_autofree gint32 *integers = new_integers (layout, size);
  g_autoptr (GByteArray) out = g_byte_array_new ();

  plug_append_u8 (out, (guint8) (layout->sample_size | (layout->is_float ? FLOAT_FLAG : 0)));
  plug_append_varint (out, layout->channels);
  for (guint first = 0; first < layout->channels; first += 2) {
    Group group = group_at (first, layout, (guint8 *) data, size, integers);

    if (!encode_group (&group, layout->is_float, out))
      return NULL;
  }
  return g_byte_array_free_to_bytes (g_steal_pointer (&out));
}

gboolean
plug_pcm_decode (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  guint type = plug_cursor_u8 (&coded);
  guint64 channels = plug_cursor_varint (&coded);
  const PlugPcmLayout layout = { (guint) MIN (channels, G_MAXUINT), type % FLOAT_FLAG,
    type >= FLOAT_FLAG };

  if (!is_supported (&layout, size))
    return plug_fail (error, PLUG_ERROR_INVALID, "the layout of its samples is malformed");

  g_autofree gint32 *integers = new_integers (&layout, size);

  for (guint first = 0; first < layout.channels; first += 2) {
    Group group = group_at (first, &layout, out, size, integers);

    if (!decode_group (&coded, layout.is_float, &group) || coded.failed)
      return plug_fail (
          error, PLUG_ERROR_INVALID, "its samples are malformed, from channel %u", first + 1);
  }
  return plug_cursor_left (&coded) == 0 ||
      plug_fail (error, PLUG_ERROR_INVALID, "it has bytes after its samples");
}
