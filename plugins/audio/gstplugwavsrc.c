/**
 * SECTION:element-plugwavsrc
 *
 * Reads the PCM of a WAV, RF64 or Broadcast Wave file, of any size and with any number of channels.
 * It finds all the samples even if the header's size is 0, wrong or has wrapped past 4 GiB, which
 * takes a look at the end of the file; that is why it is a source and not a parser.
 *
 * More than two channels with no stated speakers are separate tracks. A time reference goes
 * downstream, for plumemux and plugwavenc to keep.
 *
 * |[
 * gst-launch-1.0 plugwavsrc location=voice.wav ! plugaudiotranscode ! plumemux ! \
 *     filesink location=voice.plm
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux), with every chunk and however its
 * samples are coded.
 *
 * |[
 * gst-launch-1.0 plugwavsrc location=voice.wav exact=true ! plumemux ! \
 *     filesink location=voice.wav.plm
 * ]|
 */
#include "gstplugfields.h"
#include "gstplugpacker.h"
#include "gstplugpads.h"
#include "gstplugspeakers.h"
#include "gstplugstream.h"
#include "gstplugtimereference.h"

#include <gst/base/gstpushsrc.h>

#define BUFFERS_PER_SECOND 25

#define GST_TYPE_PLUG_WAV_SRC (gst_plug_wav_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugWavSrc, gst_plug_wav_src, GST, PLUG_WAV_SRC, GstPushSrc)

struct _GstPlugWavSrc {
  GstPushSrc parent;

  /* Under the object lock. */
  char *location;
  gboolean exact;
  GstCaps *caps;
  GstClockTime duration;

  /* The streaming thread's. */
  PlugPlmInput file;
  GstPlugPacker *packer; /* with `exact`, from the first buffer on */
  PlugWav *wav;          /* NULL with `exact` */
  GstAudioInfo info;
  GstPlugChannelOrder order;
  guint64 next; /* in samples */
  guint64 stop;
  GstClockTime reference; /* still to be sent, or none */
};

G_DEFINE_FINAL_TYPE (GstPlugWavSrc, gst_plug_wav_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DECLARE (plugwavsrc);
GST_ELEMENT_REGISTER_DEFINE (plugwavsrc, "plugwavsrc", GST_RANK_NONE, GST_TYPE_PLUG_WAV_SRC);

static GstClockTime
time_of (const GstPlugWavSrc *self, guint64 sample)
{
  return gst_util_uint64_scale_round (sample, GST_SECOND, self->info.rate);
}

static guint64
sample_at (const GstPlugWavSrc *self, GstClockTime time)
{
  return MIN (
      gst_util_uint64_scale_round (time, self->info.rate, GST_SECOND), self->wav->n_samples);
}

static GstCaps *
caps_new (const PlugWav *wav)
{
  const PlugWavFormat *format = &wav->format;
  GstCaps *caps = gst_caps_new_simple ("audio/x-raw", "format", G_TYPE_STRING, wav->sample_format,
      "layout", G_TYPE_STRING, "interleaved", "rate", G_TYPE_INT, (int) format->rate, "channels",
      G_TYPE_INT, (int) format->channels, NULL);

  if (format->channels > 1)
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK,
        gst_plug_speakers_to_mask (format->speakers, format->channels), NULL);
  return caps;
}

static gboolean
gst_plug_wav_src_stop (GstBaseSrc *base)
{
  GstPlugWavSrc *self = GST_PLUG_WAV_SRC (base);

  g_clear_pointer (&self->packer, gst_plug_packer_free);
  plug_plm_input_clear (&self->file);
  g_clear_pointer (&self->wav, plug_wav_free);
  GST_OBJECT_LOCK (self);
  gst_clear_caps (&self->caps);
  self->duration = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  self->reference = GST_CLOCK_TIME_NONE;
  return TRUE;
}

static gboolean
open_file (GstPlugWavSrc *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;

  g_object_get (self, "location", &path, NULL);
  if (path == NULL) {
    GST_ELEMENT_ERROR (self, RESOURCE, NOT_FOUND, ("no location is set"), (NULL));
    return FALSE;
  }
  /* Opening a pipe would wait for a writer. */
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    GST_ELEMENT_ERROR (self, RESOURCE, OPEN_READ,
        ("'%s' is not a file; for a pipe, use filesrc and wavparse", path), (NULL));
    return FALSE;
  }
  if (!plug_plm_input_init_path (&self->file, path, &error)) {
    GST_ELEMENT_ERROR (
        self, RESOURCE, OPEN_READ, ("cannot open '%s': %s", path, error->message), (NULL));
    return FALSE;
  }
  return TRUE;
}

static gboolean
read_header (GstPlugWavSrc *self)
{
  g_autoptr (GError) error = NULL;

  self->wav = plug_wav_read (&self->file, &error);
  if (self->wav == NULL) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    return FALSE;
  }
  if (self->wav->sample_format == NULL) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("the samples are coded, with format 0x%04x, and need decodebin", self->wav->format.tag),
        (NULL));
    return FALSE;
  }
  if (self->wav->is_cut)
    GST_ELEMENT_WARNING (self, STREAM, DECODE, ("%s", self->wav->fault), (NULL));
  else if (self->wav->fault != NULL)
    GST_ELEMENT_WARNING (self, STREAM, DEMUX, ("%s", self->wav->fault), (NULL));
  return TRUE;
}

static gboolean
gst_plug_wav_src_start (GstBaseSrc *base)
{
  GstPlugWavSrc *self = GST_PLUG_WAV_SRC (base);

  if (gst_plug_is_exact (self))
    return open_file (self);

  g_autoptr (GstCaps) caps = open_file (self) && read_header (self) ? caps_new (self->wav) : NULL;

  if (caps == NULL || !gst_audio_info_from_caps (&self->info, caps)) {
    gst_plug_wav_src_stop (base);
    return FALSE;
  }
  self->order = gst_plug_order_from_wav (self->wav->format.speakers);
  GST_OBJECT_LOCK (self);
  self->caps = g_steal_pointer (&caps);
  self->duration = self->wav->duration;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static GstCaps *
gst_plug_wav_src_get_caps (GstBaseSrc *base, GstCaps *filter)
{
  GstPlugWavSrc *self = GST_PLUG_WAV_SRC (base);

  GST_OBJECT_LOCK (self);
  g_autoptr (GstCaps) caps = self->caps != NULL
      ? gst_caps_ref (self->caps)
      : gst_caps_from_string (self->exact ? GST_PLUME_EXACT : GST_PLUG_WAV_CAPS);
  GST_OBJECT_UNLOCK (self);
  return filter != NULL ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
                        : g_steal_pointer (&caps);
}

static gboolean
gst_plug_wav_src_is_seekable (GstBaseSrc *base)
{
  return !gst_plug_is_exact (base);
}

/* A seek backwards is refused before the base class flushes for it, so that playing goes on. */
static gboolean
gst_plug_wav_src_event (GstBaseSrc *base, GstEvent *event)
{
  double rate = 1;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, &rate, NULL, NULL, NULL, NULL, NULL, NULL);
  return rate > 0 && GST_BASE_SRC_CLASS (gst_plug_wav_src_parent_class)->event (base, event);
}

static gboolean
gst_plug_wav_src_do_seek (GstBaseSrc *base, GstSegment *segment)
{
  GstPlugWavSrc *self = GST_PLUG_WAV_SRC (base);

  /* A file that is stored exactly can only start again. */
  if (self->wav == NULL) {
    if (segment->start == 0)
      g_clear_pointer (&self->packer, gst_plug_packer_free);
    return segment->start == 0;
  }
  if (segment->rate < 0)
    return FALSE;
  self->next = sample_at (self, segment->position);
  self->stop = sample_at (self, MIN (segment->stop, PLUG_MAX_TIME));
  self->reference = self->wav->time_reference;
  if (GST_CLOCK_TIME_IS_VALID (self->reference))
    self->reference += segment->start;
  segment->time = segment->start;
  return TRUE;
}

static gboolean
gst_plug_wav_src_query (GstBaseSrc *base, GstQuery *query)
{
  GstPlugWavSrc *self = GST_PLUG_WAV_SRC (base);
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_QUERY_TYPE (query) != GST_QUERY_DURATION)
    return GST_BASE_SRC_CLASS (gst_plug_wav_src_parent_class)->query (base, query);
  GST_OBJECT_LOCK (self);
  GstClockTime duration = self->duration;
  GST_OBJECT_UNLOCK (self);
  gst_query_parse_duration (query, &format, NULL);
  if (format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (duration))
    return FALSE;
  gst_query_set_duration (query, format, (gint64) duration);
  return TRUE;
}

static GstFlowReturn
create_exact (GstPlugWavSrc *self, GstBuffer **out)
{
  GstPad *pad = GST_BASE_SRC_PAD (self);
  g_autoptr (GError) error = NULL;

  if (self->packer == NULL)
    self->packer = gst_plug_packer_new (
        pad, plug_format_find ("wav"), &self->file, self->file.path, NULL, &error);
  if (self->packer != NULL && (*out = gst_plug_packer_next (self->packer, &error)) != NULL)
    return GST_FLOW_OK;
  if (error == NULL)
    return GST_FLOW_EOS;
  if (g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_INTR))
    return GST_FLOW_FLUSHING;
  gst_plug_post_error (GST_ELEMENT (self), error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
create_pcm (GstPlugWavSrc *self, GstBuffer **out)
{
  /* The second limit is for a header with an absurd rate. */
  guint64 most = MIN (self->info.rate / BUFFERS_PER_SECOND, (1 << 20) / self->info.bpf);
  guint64 count = MIN (self->stop - MIN (self->next, self->stop), MAX (most, 1));

  if (count == 0)
    return GST_FLOW_EOS;

  gsize size = count * self->info.bpf;
  gpointer data = g_malloc (size);
  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (data, size);
  guint64 offset = self->wav->data_offset + self->next * self->info.bpf;
  g_autoptr (GError) error = NULL;

  if (!plug_plm_input_read_all (&self->file, offset, data, size, &error)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ,
        ("cannot read at byte %" G_GUINT64_FORMAT ": %s", offset, error->message), (NULL));
    return GST_FLOW_ERROR;
  }
  GST_BUFFER_OFFSET (buffer) = self->next;
  GST_BUFFER_PTS (buffer) = time_of (self, self->next);
  self->next += count;
  GST_BUFFER_OFFSET_END (buffer) = self->next;
  GST_BUFFER_DURATION (buffer) = time_of (self, self->next) - GST_BUFFER_PTS (buffer);
  *out = gst_plug_reorder_channels (g_steal_pointer (&buffer), &self->info, &self->order);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_plug_wav_src_create (GstPushSrc *base, GstBuffer **out)
{
  GstPlugWavSrc *self = GST_PLUG_WAV_SRC (base);

  return self->wav != NULL ? create_pcm (self, out) : create_exact (self, out);
}

/* The time reference must follow the segment, which the base class sends only once it has a buffer.
 */
static GstPadProbeReturn
send_reference (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstPlugWavSrc *self = data;

  if (GST_CLOCK_TIME_IS_VALID (self->reference))
    gst_pad_push_event (pad, gst_plug_event_new_time_reference (self->reference));
  self->reference = GST_CLOCK_TIME_NONE;
  return GST_PAD_PROBE_OK;
}

static void
gst_plug_wav_src_class_init (GstPlugWavSrcClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *base_class = GST_BASE_SRC_CLASS (klass);

  base_class->start = gst_plug_wav_src_start;
  base_class->stop = gst_plug_wav_src_stop;
  base_class->get_caps = gst_plug_wav_src_get_caps;
  base_class->is_seekable = gst_plug_wav_src_is_seekable;
  base_class->do_seek = gst_plug_wav_src_do_seek;
  base_class->event = gst_plug_wav_src_event;
  base_class->query = gst_plug_wav_src_query;
  GST_PUSH_SRC_CLASS (klass)->create = gst_plug_wav_src_create;

  gst_plug_class_add_field (klass, offsetof (GstPlugWavSrc, location),
      g_param_spec_string ("location", "Location", "The file to read", NULL, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugWavSrc, exact),
      g_param_spec_boolean ("exact", "Exact",
          "In place of audio, give plumemux the file itself, to store so that its bytes come back",
          FALSE, GST_PLUG_FIELD_READY));

  gst_plug_class_add_pads (klass, NULL, GST_PLUG_WAV_CAPS "; " GST_PLUME_EXACT);
  gst_element_class_set_static_metadata (element_class, "WAV file source", "Source/File/Audio",
      "Reads the PCM of a WAV, RF64 or Broadcast Wave file", "The Plug contributors");
}

static void
gst_plug_wav_src_init (GstPlugWavSrc *self)
{
  gst_plug_fields_init (self);
  self->duration = self->reference = GST_CLOCK_TIME_NONE;
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
  gst_pad_add_probe (
      GST_BASE_SRC_PAD (self), GST_PAD_PROBE_TYPE_BUFFER, send_reference, self, NULL);
}
