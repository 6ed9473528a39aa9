#include "plume/check.h"

#include "base/containers.h"
#include "base/error.h"
#include "codec/flac-frame.h"
#include "plm/messages.h"
#include "plm/reader.h"
#include "plume/steps.h"
#include "stream/decoder.h"

#define FLAC_SYNC 0xfff8 /* the last bit is free */
#define MIN_FLAC_FRAME_SIZE 9

typedef struct {
  PlugDecoder *decoder;
  GError *first_fault;
  guint64 first_time;
  guint64 n_faults;
} StreamCheck;

static void
stream_check_clear (gpointer data)
{
  StreamCheck *check = data;

  plug_decoder_free (check->decoder);
  g_clear_error (&check->first_fault);
}

static gboolean
check_flac_frame (GBytes *frame, GError **error)
{
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (frame, &size);

  if (size < MIN_FLAC_FRAME_SIZE || ((data[0] << 8 | data[1]) & ~1) != FLAC_SYNC)
    return plug_fail (error, PLUG_ERROR_INVALID, "it is not a FLAC frame");
  return plug_flac_frame_is_intact (data, size) ||
      plug_fail (error, PLUG_ERROR_INVALID, "the FLAC frame's CRC is wrong");
}

static gboolean
check_sample (GBytes *record, GError **error)
{
  PlugPlmSample sample;

  if (!plug_plm_sample_parse_bytes (record, &sample))
    return plug_fail (error, PLUG_ERROR_INVALID, "it is not a PackedSample");
  if (!plug_plm_sample_is (&sample, PLUG_PLM_TYPE_SCENE_FRAME))
    return TRUE;

  g_auto (PlugPlumeSteps) steps = plug_plume_steps_init (sample.payload);

  while (plug_plume_steps_has_next (&steps)) {
    if (!plug_plume_steps_next (&steps, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_packet (const PlugPacket *packet, PlugDecoder *decoder, GError **error)
{
  if (packet->setup != NULL && packet->setup->header != NULL)
    return plug_decoder_push (decoder, packet, error);
  if (packet->data == NULL)
    return TRUE;
  if (packet->setup == NULL)
    return check_sample (packet->data, error);
  return packet->setup->encoding != PLUG_ENCODING_FLAC || check_flac_frame (packet->data, error);
}

static gboolean
check_packets (PlugPlmFile *file, GArray *checks, GError **error)
{
  g_autoptr (PlugPlmReader) reader = plug_plm_reader_new (file, PLUG_PLM_ALL_STREAMS);
  GError *failure = NULL;

  for (PlugPacket *packet; (packet = plug_plm_reader_next (reader, &failure)) != NULL;) {
    StreamCheck *check = &g_array_index (checks, StreamCheck, packet->stream);
    gboolean is_first = check->n_faults == 0;

    if (is_first && packet->time != PLUG_NO_TIME)
      check->first_time = packet->time;
    if (!check_packet (packet, check->decoder, is_first ? &check->first_fault : NULL))
      check->n_faults++;
    plug_packet_free (packet);
  }
  return plug_pass_error (error, &failure);
}

static char *
describe_faults (const PlugPlmStream *stream, const StreamCheck *check)
{
  guint64 milliseconds = check->first_time / PLUG_MILLISECOND;
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s: the packet at %" G_GUINT64_FORMAT ".%03u s does not decode: %s",
      stream->name, milliseconds / 1000, (guint) (milliseconds % 1000),
      check->first_fault->message);
  if (check->n_faults > 1)
    g_string_append_printf (text, "; nor do %" G_GUINT64_FORMAT " more", check->n_faults - 1);
  return g_string_free (text, FALSE);
}

void
plug_plume_check_streams (PlugPlmFile *file, GPtrArray *faults)
{
  g_autoptr (GArray) checks = plug_array_new (sizeof (StreamCheck), stream_check_clear);
  g_autoptr (GError) error = NULL;

  while (checks->len < file->index->streams->len)
    g_array_append_vals (checks, &(StreamCheck){ .decoder = plug_decoder_new () }, 1);
  if (!check_packets (file, checks, &error))
    g_ptr_array_add (faults, g_strdup (error->message));
  PLUG_FOR_POINTERS (const PlugPlmStream, stream, file->index->streams) {
    const StreamCheck *check = &g_array_index (checks, StreamCheck, stream->place);

    if (check->n_faults > 0)
      g_ptr_array_add (faults, describe_faults (stream, check));
    if (stream->unknown != NULL) {
      g_autofree char *text = plug_plm_setup_describe_unknown (stream->unknown);

      g_ptr_array_add (faults, g_strconcat (text, "; it cannot be verified", NULL));
    }
  }
}
