#include "common/audio.h"

#include <gst/audio/audio.h>

/* audioconvert 1.22 crashes on more. */
#define MAX_MIXED_CHANNELS 63

const char *const cli_audio_codec_names[] = { "auto", "flac", "opus", "pcm", NULL };

GstElement *
cli_audio_coder_new (CliAudioCodec codec)
{
  GstElement *coder = gst_element_factory_make ("plugaudiotranscode", NULL);

  gst_util_set_object_arg (G_OBJECT (coder), "codec", cli_audio_codec_names[codec]);
  return coder;
}

static void
mix_equally (GstObject *converter, int n_inputs)
{
  g_auto (GValue) matrix = G_VALUE_INIT;
  g_auto (GValue) row = G_VALUE_INIT;
  g_auto (GValue) weight = G_VALUE_INIT;

  g_value_set_float (g_value_init (&weight, G_TYPE_FLOAT), 1.0F / (float) n_inputs);
  gst_value_array_init (&row, n_inputs);
  for (int i = 0; i < n_inputs; i++)
    gst_value_array_append_value (&row, &weight);
  gst_value_array_init (&matrix, 2);
  gst_value_array_append_value (&matrix, &row);
  gst_value_array_append_value (&matrix, &row);
  g_object_set_property (G_OBJECT (converter), "mix-matrix", &matrix);
}

/* audioconvert refuses separate tracks until it has a matrix, which needs their number. */
static GstPadProbeReturn
prepare_mixdown (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstCaps *caps = NULL;
  GstAudioInfo format;

  if (GST_IS_EVENT (info->data)) {
    if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
      return GST_PAD_PROBE_OK;
    gst_event_parse_caps (info->data, &caps);
    if (!gst_audio_info_from_caps (&format, caps) || !GST_AUDIO_INFO_IS_UNPOSITIONED (&format))
      return GST_PAD_PROBE_REMOVE;
    if (format.channels > MAX_MIXED_CHANNELS) {
      GST_ELEMENT_ERROR (GST_PAD_PARENT (pad), STREAM, FORMAT,
          ("up to %d channels can be mixed, and the audio has %d", MAX_MIXED_CHANNELS,
              format.channels),
          (NULL));
      return GST_PAD_PROBE_DROP;
    }
    mix_equally (GST_OBJECT_PARENT (pad), format.channels);
    return GST_PAD_PROBE_REMOVE;
  }
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) any = gst_pad_get_pad_template_caps (pad);

  gst_query_parse_caps (info->data, &caps);
  gst_query_set_caps_result (info->data, caps != NULL ? caps : any);
  return GST_PAD_PROBE_HANDLED;
}

GstElement *
cli_append_mixdown (CliPipeline *pipeline, GstElement *tail)
{
  GstElement *converter = cli_pipeline_append (pipeline, tail, "audioconvert", NULL);

  cli_element_add_probe (converter, "sink",
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, prepare_mixdown,
      NULL);
  return converter;
}
