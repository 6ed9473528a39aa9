/* A WAV file of PCM as a source. Channels keep the file's order, so the setup names no speakers. */
#include "formats/format.h"

#include "base/error.h"
#include "formats/wav/wav.h"

#define PACKET_SIZE (64 << 10)

typedef struct {
  PlugSource parent;
  PlugPlmInput input;
  PlugWav *wav;
  PlugSetup *setup; /* belongs to the stream */
} Source;

typedef struct {
  PlugSourceReader parent;
  guint64 next; /* these two count the samples of one channel */
  guint64 stop;
  gboolean has_warned;
} Reader;

static guint64
time_of (const Source *source, guint64 sample)
{
  return plug_scale_round (sample, PLUG_SECOND, source->wav->format.rate);
}

static void
seek (PlugSourceReader *reader, guint64 start, guint64 stop)
{
  Reader *self = (Reader *) reader;
  const PlugWav *wav = ((const Source *) reader->source)->wav;

  /* One sample more at each end makes up for the rounding. */
  self->next =
      MAX (plug_scale_round (MIN (start, wav->duration), wav->format.rate, PLUG_SECOND), 1) - 1;
  self->stop = MIN (plug_scale_round (MIN (stop, wav->duration), wav->format.rate, PLUG_SECOND) + 1,
      wav->n_samples);
}

static void
start_reader (PlugSourceReader *reader, int stream)
{
  seek (reader, 0, PLUG_NO_TIME);
}

/* Takes @data, which is NULL for a gap. */
static PlugPacket *
advance (Reader *self, guint64 count, GBytes *data)
{
  const Source *source = (const Source *) self->parent.source;
  guint64 time = time_of (source, self->next);

  self->next += count;
  self->parent.progress = (double) self->next / (double) source->wav->n_samples;
  return plug_packet_new (source->setup, time, time_of (source, self->next) - time, data);
}

/* @size bytes are lost from the next sample on. */
static PlugPacket *
pass_loss (Reader *self, guint64 size, guint frame_size)
{
  PlugPacket *gap =
      advance (self, MIN ((size - 1) / frame_size + 1, self->stop - self->next), NULL);
  g_autofree char *text = plug_loss_describe ("audio", gap->time, gap->time + gap->duration);

  self->parent.report (self->parent.user_data, text, TRUE);
  return gap;
}

static PlugPacket *
next (PlugSourceReader *reader, GError **error)
{
  Reader *self = (Reader *) reader;
  const Source *source = (const Source *) reader->source;
  guint frame_size = source->wav->format.frame_size;
  guint64 offset = source->wav->data_offset + self->next * frame_size;
  gsize size =
      MIN (self->stop - MIN (self->next, self->stop), PACKET_SIZE / frame_size + 1) * frame_size;
  g_autofree guint8 *data = g_malloc (size);
  guint64 loss_end = 0;
  gsize done = 0;

  if (!self->has_warned && source->wav->fault != NULL)
    reader->report (reader->user_data, source->wav->fault, TRUE);
  self->has_warned = TRUE;
  for (gssize n_read; done < size && loss_end == 0; done += (gsize) n_read) {
    n_read = plug_plm_input_read_to_loss (
        &source->input, offset + done, data + done, size - done, &loss_end, error);
    if (n_read < 0)
      return NULL;
    if (n_read == 0 && loss_end == 0)
      return plug_fail_null (error, PLUG_ERROR_INVALID, "the file changed while it was being read");
  }
  if (done < frame_size)
    return size > 0 ? pass_loss (self, loss_end - offset, frame_size) : NULL;
  return advance (self, done / frame_size,
      g_bytes_new_take (g_steal_pointer (&data), done - done % frame_size));
}

static void
clear (PlugSource *source)
{
  Source *self = (Source *) source;

  g_clear_pointer (&self->wav, plug_wav_free);
  plug_plm_input_clear (&self->input);
}

static void
add_stream (Source *self, const char *name)
{
  const PlugWavFormat *format = &self->wav->format;
  PlugSourceStream *stream = plug_source_add_stream (&self->parent, PLUG_STREAM_AUDIO, name);
  PlugSetup *setup = plug_setup_new (PLUG_ENCODING_PCM, NULL);

  setup->name = g_strdup (stream->name);
  setup->rate = format->rate;
  setup->channels = format->channels;
  setup->sample_format = g_strdup (self->wav->sample_format);
  stream->time_reference = setup->time_reference = self->wav->time_reference;
  stream->end = self->wav->duration;
  stream->speakers = format->speakers;
  g_ptr_array_add (stream->setups, setup);
  self->setup = setup;
}

static PlugSource *
open_source (const PlugPlmInput *input, const char *name, GError **error)
{
  static const PlugSourceClass klass = { sizeof (Source), clear, NULL, sizeof (Reader),
    start_reader, NULL, next, seek, NULL };
  g_autoptr (PlugSource) source = plug_source_new (&klass, "wav");
  Source *self = (Source *) source;

  self->input = *input;
  self->wav = plug_wav_read (input, error);
  if (self->wav == NULL)
    return NULL;
  if (self->wav->sample_format == NULL)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "this WAV file is not PCM, so it needs `plug convert`, or a decoder after wavparse");
  add_stream (self, name);
  return g_steal_pointer (&source);
}

static PlugProbeResult
probe_bytes (const guint8 *data, gsize size)
{
  return plug_wav_sniff (data, size) ? PLUG_PROBE_CERTAIN : PLUG_PROBE_NO;
}

const PlugFormat plug_wav_format = {
  .name = "wav",
  .media_types = "audio/x-wav",
  .extensions = ".wav",
  .is_audio = TRUE,
  .probe_bytes = probe_bytes,
  .open = open_source,
};
