#include "verify/audio.h"

#include "base/error.h"
#include "common/audio.h"
#include "common/pipeline.h"
#include "common/report.h"
#include "gstplugpacket.h"
#include "input/source-element.h"

#include <gst/audio/audio.h>

/* In the first header packet, which ends with the STREAMINFO block. */
#define FORMAT_OFFSET 27 /* 20 bits of rate, 3 of channels, 5 of depth and 36 of length */
#define MD5_OFFSET 35
#define MD5_SIZE 16

/* The MD5 of what one flacdec gives, which it does not check itself. An encoder that writes a
 * stream states none, so only FLAC that came from a file has one. */
typedef struct {
  guint8 stated[MD5_SIZE];
  guint depth; /* 0 if there is no MD5 */
  guint64 n_expected;
  guint64 n_samples;
  /* flacdec before 1.24 swaps two pairs of 7 or 8 channels, so the second sum undoes that. */
  GChecksum *sums[2];
} Digest;

typedef struct {
  GPtrArray *digests;
  GstClockTime position;
} Check;

static void
digest_free (gpointer data)
{
  Digest *digest = data;

  g_checksum_free (digest->sums[0]);
  g_checksum_free (digest->sums[1]);
  g_free (digest);
}

static void
read_stream_info (Digest *digest, GstPad *pad)
{
  static const guint8 none[MD5_SIZE];
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (PlugSetup) setup = gst_plug_setup_from_caps (caps, NULL);
  gsize size = 0;
  const guint8 *header = setup != NULL && setup->codec_headers->len > 0
      ? g_bytes_get_data (setup->codec_headers->pdata[0], &size)
      : NULL;

  if (size < MD5_OFFSET + MD5_SIZE || memcmp (header + MD5_OFFSET, none, MD5_SIZE) == 0)
    return;

  guint64 format = 0;

  memcpy (&format, header + FORMAT_OFFSET, sizeof format);
  format = GUINT64_FROM_BE (format);
  memcpy (digest->stated, header + MD5_OFFSET, MD5_SIZE);
  digest->depth = (format >> 36 & 31) + 1;
  digest->n_expected = format & ((G_GUINT64_CONSTANT (1) << 36) - 1);
}

/* FLAC sums each value in whole bytes, the lowest first (RFC 9639, section 8.2). */
static void
add_samples (Digest *digest, const GstAudioInfo *format, const GstMapInfo *map)
{
  gsize channels = format->channels;
  gsize n_values = map->size / format->bpf * channels;
  gsize width = (digest->depth + 7) / 8;
  g_autofree gint32 *values = g_new (gint32, n_values);
  g_autofree guint8 *bytes = g_malloc (n_values * width);

  format->finfo->unpack_func (
      format->finfo, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE, values, map->data, (int) n_values);
  for (guint swaps = 0; swaps <= (channels > 6); swaps++) {
    for (gsize i = 0; i < n_values; i++) {
      gsize channel = i % channels;
      gsize from = swaps && channel >= 2 && channel <= 5 ? i - channel + (channel ^ 6) : i;
      guint32 value = GUINT32_TO_LE ((guint32) (values[from] >> (32 - digest->depth)));

      memcpy (bytes + i * width, &value, width);
    }
    g_checksum_update (digest->sums[swaps], bytes, (gssize) (n_values * width));
  }
  digest->n_samples += n_values / channels;
}

static GstPadProbeReturn
sum_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Digest *digest = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstAudioInfo format;
  GstMapInfo map;

  if (digest->n_samples == 0)
    read_stream_info (digest, GST_AUDIO_DECODER_SINK_PAD (GST_PAD_PARENT (pad)));
  if (digest->depth == 0 || !gst_audio_info_from_caps (&format, caps) ||
      !gst_buffer_map (info->data, &map, GST_MAP_READ))
    return GST_PAD_PROBE_REMOVE;
  add_samples (digest, &format, &map);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

/* A stream that was cut, or repaired, keeps an MD5 that is no longer of its samples. */
static gboolean
is_contradicted (const Digest *digest)
{
  gboolean is_wrong = digest->n_samples > 0 && digest->n_samples == digest->n_expected;

  for (guint i = 0; i < G_N_ELEMENTS (digest->sums) && is_wrong; i++) {
    guint8 sum[MD5_SIZE];
    gsize size = sizeof sum;

    g_checksum_get_digest (digest->sums[i], sum, &size);
    is_wrong = memcmp (sum, digest->stated, size) != 0;
  }
  return is_wrong;
}

static GstPadProbeReturn
note_position (GstPad *pad, GstPadProbeInfo *info, gpointer check)
{
  if (GST_BUFFER_PTS_IS_VALID (info->data))
    ((Check *) check)->position = GST_BUFFER_PTS (info->data);
  return GST_PAD_PROBE_OK;
}

/* By default a decoder skips a bad packet in silence. */
static void
watch_decoder (GstBin *pipeline, GstBin *parent, GstElement *element, Check *check)
{
  if (!GST_IS_AUDIO_DECODER (element))
    return;
  gst_audio_decoder_set_max_errors (GST_AUDIO_DECODER (element), 0);
  if (!g_str_equal (GST_OBJECT_NAME (gst_element_get_factory (element)), "flacdec"))
    return;

  Digest *digest = g_new0 (Digest, 1);

  digest->sums[0] = g_checksum_new (G_CHECKSUM_MD5);
  digest->sums[1] = g_checksum_new (G_CHECKSUM_MD5);
  g_ptr_array_add (check->digests, digest);
  cli_element_add_probe (element, "src", GST_PAD_PROBE_TYPE_BUFFER, sum_buffer, digest);
}

static gboolean
decode (CliStream *stream, Check *check, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  GstElement *source =
      cli_pipeline_adopt (pipeline, NULL, cli_source_element_new (stream, 0, NULL));
  GstElement *decoder = cli_pipeline_adopt (pipeline, source, cli_audio_coder_new (CLI_AUDIO_PCM));

  pipeline->is_quiet = TRUE;
  g_signal_connect (pipeline->bin, "deep-element-added", G_CALLBACK (watch_decoder), check);
  cli_element_add_probe (decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, note_position, check);
  cli_pipeline_append (pipeline, decoder, "fakesink", "sync", FALSE, NULL);
  return cli_pipeline_run (pipeline, error);
}

gboolean
cli_audio_check (CliStream *stream, GError **error)
{
  g_autoptr (GPtrArray) digests = g_ptr_array_new_with_free_func (digest_free);
  Check check = { digests, 0 };

  if (cli_stream_is_stored_as (stream, PLUG_ENCODING_PCM) ||
      stream->info->stored->start == PLUG_NO_TIME)
    return TRUE;
  if (!decode (stream, &check, error)) {
    g_prefix_error (error, "%s: the audio at %s does not decode: ", stream->name,
        cli_duration (check.position).text);
    return FALSE;
  }
  PLUG_FOR_POINTERS (const Digest, digest, digests) {
    if (is_contradicted (digest))
      return plug_fail (error, PLUG_ERROR_INVALID,
          "%s: the audio does not have the MD5 that its FLAC header states", stream->name);
  }
  return TRUE;
}
