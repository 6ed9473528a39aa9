#include "gstplumedemuxexact.h"

#include "base/containers.h"
#include "base/error.h"
#include "exact/file.h"
#include "gstplugpacker.h"
#include "gstplugpacket.h"

#define PAD_NAME "file"
#define ANY_BYTES "application/octet-stream"

typedef struct {
  GstPlumeDemux *demux;
  GstPad *pad; /* NULL until its caps are known */
  GstFlowReturn flow;

  const PlugFormat *format; /* of the stored file, or NULL */
  /* Bytes leave one piece late, so the last leave only if the hash is right. */
  GBytes *held;
  guint64 offset; /* of those */
} Output;

void
gst_plume_demux_class_add_exact_template (GstElementClass *klass)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (GST_PLUME_EXACT "; " ANY_BYTES);

  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++)
    caps = gst_caps_merge (caps, gst_caps_from_string ((*format)->media_types));
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (PAD_NAME, GST_PAD_SRC, GST_PAD_SOMETIMES, caps));
}

/* Returns a pad that has had its first events, and that the element owns. */
static GstPad *
expose_pad (GstPlumeDemux *self, const char *media_type)
{
  GstElement *element = GST_ELEMENT (self);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, PAD_NAME);

  if (pad != NULL) {
    gst_plug_start_exact_stream (pad, media_type);
    return pad;
  }
  pad = gst_object_ref_sink (
      gst_pad_new_from_template (gst_element_get_pad_template (element, PAD_NAME), PAD_NAME));
  gst_pad_set_event_function (pad, gst_plug_exact_src_event);
  gst_pad_set_query_function (pad, gst_plug_exact_src_query);
  gst_pad_use_fixed_caps (pad);
  gst_pad_set_active (pad, TRUE);
  gst_plug_start_exact_stream (pad, media_type);
  gst_element_add_pad (element, pad);
  gst_element_no_more_pads (element);
  return pad;
}

static gboolean
push_held (Output *output, GError **error)
{
  g_autoptr (GBytes) bytes = g_steal_pointer (&output->held);

  if (output->pad == NULL) {
    g_autofree char *media_type = output->format != NULL
        ? plug_format_dup_media_type (
              output->format, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
        : g_strdup (ANY_BYTES);

    output->pad = expose_pad (output->demux, media_type);
  }

  GstBuffer *buffer = gst_plug_buffer_from_bytes (bytes);

  GST_BUFFER_OFFSET (buffer) = output->offset;
  GST_BUFFER_OFFSET_END (buffer) = output->offset += g_bytes_get_size (bytes);
  output->flow = gst_pad_push (output->pad, buffer);
  return output->flow == GST_FLOW_OK ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "with exact=true, plumedemux gives the bytes of the stored file, and nothing downstream "
          "takes them; for its streams, leave exact out");
}

static gboolean
write_bytes (GBytes *bytes, gpointer user_data, GError **error)
{
  Output *output = user_data;

  if (output->held != NULL && !push_held (output, error))
    return FALSE;
  output->held = g_bytes_ref (bytes);
  return TRUE;
}

/* Takes @input. */
static GstFlowReturn
restore (Output *output, PlugPlmInput *input, GError **error)
{
  g_autoptr (PlugExactFile) file = plug_exact_file_open (input, error);

  if (file == NULL)
    return GST_FLOW_ERROR;
  if (file->original->format != NULL)
    output->format = plug_format_find (file->original->format);
  if (plug_exact_file_restore (file, write_bytes, output, error)) {
    PLUG_FOR_POINTERS (const char, fault, file->faults)
      gst_plug_post_input_warning (output->demux->sinkpad, fault);
    if (output->held == NULL)
      output->held = g_bytes_new_static ("", 0);
    if (push_held (output, error))
      return GST_FLOW_EOS;
  }
  if (output->flow == GST_FLOW_OK)
    return GST_FLOW_ERROR;
  /* Downstream has stopped for a reason of its own. */
  if (output->flow != GST_FLOW_NOT_LINKED && output->flow != GST_FLOW_NOT_NEGOTIATED)
    g_clear_error (error);
  return output->flow;
}

/* A sink takes any caps, but whoever links one is asking for a stored file, and there is none. */
static GstFlowReturn
store (Output *output, const PlugPlmInput *input, GError **error)
{
  GstPad *sinkpad = output->demux->sinkpad;

  output->pad = expose_pad (output->demux, GST_PLUME_EXACT);

  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (output->pad, NULL);
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (GST_PLUME_EXACT);

  if (!gst_caps_is_any (wanted) && gst_caps_can_intersect (wanted, caps))
    return gst_plug_push_exact_samples (
        sinkpad, output->pad, plug_format_find ("plm"), input, NULL, error);
  plug_set_error (error, PLUG_ERROR_UNSUPPORTED,
      "this is not an exact .plm, so it has no stored file to give back; to store it, link to a "
      "sample pad of plumemux");
  return GST_FLOW_ERROR;
}

static GstFlowReturn
run (Output *output, GError **error)
{
  PlugPlmInput input;

  if (!gst_plume_byte_source_open (output->demux->bytes, &input, error) ||
      !plug_plm_input_make_seekable (&input, error))
    return GST_FLOW_ERROR;
  if (plug_exact_sniff (&input))
    return restore (output, &input, error);

  GstFlowReturn flow = store (output, &input, error);

  plug_plm_input_clear (&input);
  return flow;
}

void
gst_plume_demux_run_exact (GstPlumeDemux *self)
{
  g_autoptr (GError) error = NULL;
  Output output = { .demux = self };
  GstFlowReturn flow = run (&output, &error);

  g_bytes_unref (output.held);
  flow = gst_plume_byte_source_explain (self->bytes, flow, &error);
  gst_plume_demux_pause_task (self);
  gst_plug_end_exact_stream (self->sinkpad, output.pad, flow, error);
  gst_plume_byte_source_set_flow (self->bytes, flow);
}
