#include "gstplugspeakers.h"

#define AT(name) GST_AUDIO_CHANNEL_POSITION_##name

/* By their bits in WAV's mask. */
static const GstAudioChannelPosition positions[GST_PLUG_N_SPEAKERS] = { AT (FRONT_LEFT),
  AT (FRONT_RIGHT), AT (FRONT_CENTER), AT (LFE1), AT (REAR_LEFT), AT (REAR_RIGHT),
  AT (FRONT_LEFT_OF_CENTER), AT (FRONT_RIGHT_OF_CENTER), AT (REAR_CENTER), AT (SIDE_LEFT),
  AT (SIDE_RIGHT), AT (TOP_CENTER), AT (TOP_FRONT_LEFT), AT (TOP_FRONT_CENTER),
  AT (TOP_FRONT_RIGHT), AT (TOP_REAR_LEFT), AT (TOP_REAR_CENTER), AT (TOP_REAR_RIGHT) };

guint64
gst_plug_speakers_to_mask (guint32 speakers, guint channels)
{
  guint64 mask = 0;
  guint count = 0;

  for (guint bit = 0; bit < GST_PLUG_N_SPEAKERS; bit++) {
    if (speakers >> bit & 1) {
      mask |= G_GUINT64_CONSTANT (1) << positions[bit];
      count++;
    }
  }
  return count == channels && channels > 1 ? mask : 0;
}

guint32
gst_plug_speakers_from_info (const GstAudioInfo *info)
{
  guint32 speakers = 0;

  if (info->channels == 1 || info->channels > GST_PLUG_N_SPEAKERS)
    return 0;
  for (int channel = 0; channel < info->channels; channel++) {
    for (guint bit = 0; bit < GST_PLUG_N_SPEAKERS; bit++)
      speakers |= (guint32) (positions[bit] == info->position[channel]) << bit;
  }
  return gst_plug_speakers_to_mask (speakers, info->channels) != 0 ? speakers : 0;
}

GstPlugChannelOrder
gst_plug_order_to_wav (guint32 speakers)
{
  GstPlugChannelOrder order;
  guint8 n = 0;

  /* GStreamer's channels are sorted by position, so a channel's index is the count of lower ones.
   */
  for (guint bit = 0; bit < GST_PLUG_N_SPEAKERS; bit++) {
    guint8 index = 0;

    for (guint other = 0; other < GST_PLUG_N_SPEAKERS; other++)
      index += (speakers >> other & 1) && positions[other] < positions[bit];
    if (speakers >> bit & 1)
      order.from[n++] = index;
  }
  for (; n < GST_PLUG_N_SPEAKERS; n++)
    order.from[n] = n;
  return order;
}

GstPlugChannelOrder
gst_plug_order_from_wav (guint32 speakers)
{
  GstPlugChannelOrder forward = gst_plug_order_to_wav (speakers);
  GstPlugChannelOrder order = { 0 };

  for (guint8 i = 0; i < GST_PLUG_N_SPEAKERS; i++)
    order.from[forward.from[i]] = i;
  return order;
}

/* How many channels there are up to the last that moves. */
static guint
count_moved (const GstPlugChannelOrder *order, guint channels)
{
  guint n_moved = GST_PLUG_N_SPEAKERS;

  while (n_moved > 0 && order->from[n_moved - 1] == n_moved - 1)
    n_moved--;
  return n_moved <= channels ? n_moved : 0;
}

void
gst_plug_reorder_samples (
    guint8 *data, gsize size, guint channels, gsize width, const GstPlugChannelOrder *order)
{
  guint8 frame[GST_PLUG_N_SPEAKERS * sizeof (double)];
  guint n_moved = count_moved (order, channels);

  for (gsize at = 0; n_moved > 0 && at + channels * width <= size; at += channels * width) {
    memcpy (frame, data + at, n_moved * width);
    for (guint i = 0; i < n_moved; i++)
      memcpy (data + at + i * width, frame + order->from[i] * width, width);
  }
}

GstBuffer *
gst_plug_reorder_channels (
    GstBuffer *buffer, const GstAudioInfo *info, const GstPlugChannelOrder *order)
{
  GstMapInfo map;

  if (count_moved (order, info->channels) == 0)
    return buffer;
  buffer = gst_buffer_make_writable (buffer);
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE))
    return buffer;
  gst_plug_reorder_samples (map.data, map.size, info->channels, GST_AUDIO_INFO_BPS (info), order);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

GstAudioFormat
gst_plug_wav_format_for (const GstAudioFormatInfo *format)
{
  if (GST_AUDIO_FORMAT_INFO_IS_FLOAT (format))
    return format->depth > 32 ? GST_AUDIO_FORMAT_F64LE : GST_AUDIO_FORMAT_F32LE;
  if (format->depth > 16)
    return format->depth > 24 ? GST_AUDIO_FORMAT_S32LE : GST_AUDIO_FORMAT_S24LE;
  return format->depth > 8 ? GST_AUDIO_FORMAT_S16LE : GST_AUDIO_FORMAT_U8;
}
