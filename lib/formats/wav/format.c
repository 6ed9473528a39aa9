/* A WAV file of PCM as a source. Channels keep the file's order, and name no speakers. */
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
  guint64 n_read; /* samples of one channel */
} Reader;

static PlugPacket *
next (PlugSourceReader *reader, GError **error)
{
  Reader *self = (Reader *) reader;
  const Source *source = (const Source *) reader->source;
  const PlugWavFormat *format = &source->wav->format;
  guint64 n_samples = source->wav->n_samples;
  guint64 count = MIN (n_samples - self->n_read, PACKET_SIZE / format->frame_size + 1);
  guint64 offset = source->wav->data_offset + self->n_read * format->frame_size;
  guint64 time = plug_scale_round (self->n_read, PLUG_SECOND, format->rate);
  gsize size = count * format->frame_size;
  g_autofree guint8 *data = g_malloc (size);

  if (self->n_read == 0 && source->wav->fault != NULL)
    reader->report (reader->user_data, source->wav->fault, TRUE);
  if (count == 0 || !plug_plm_input_read_all (&source->input, offset, data, size, error))
    return NULL;
  self->n_read += count;
  reader->progress = (double) self->n_read / (double) n_samples;
  return plug_packet_new (source->setup, time,
      plug_scale_round (self->n_read, PLUG_SECOND, format->rate) - time,
      g_bytes_new_take (g_steal_pointer (&data), size));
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
  g_ptr_array_add (stream->setups, setup);
  self->setup = setup;
}

static PlugSource *
open_source (const PlugPlmInput *input, const char *name, GError **error)
{
  static const PlugSourceClass klass = { sizeof (Source), clear, NULL, sizeof (Reader), NULL, NULL,
    next };
  g_autoptr (PlugSource) source = plug_source_new (&klass, "wav");
  Source *self = (Source *) source;

  self->input = *input;
  self->wav = plug_wav_read (input, error);
  if (self->wav == NULL)
    return NULL;
  if (self->wav->sample_format == NULL)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "this WAV file is not PCM, so only `plug convert` and GStreamer can decode it");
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
