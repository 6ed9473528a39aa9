#include "convert/branch.h"

#include "convert/coding.h"
#include "gstplugstream.h"

/* Streams of one output run in threads of their own. */
static GMutex output_lock;

static GstPadProbeReturn
note_header (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliOutput *output = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);

  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&output_lock);

  if (header != NULL)
    cli_output_note_header (output, header);
  return GST_PAD_PROBE_OK;
}

void
cli_link_animation (const CliBuild *build, CliOutput *output, GstElement *tail, GstElement *writer,
    const char *pad_name)
{
  g_autoptr (GstPad) pad = cli_pipeline_link_pad (build->pipeline, tail, writer, pad_name);

  if (output->format->form.flags & PLUG_FORM_FITS_KEYS) {
    output->added = plug_bound_or_default (cli_output_choose_bound (build->plan->settings, output));
    output->is_coded = TRUE;
  }
  if (pad != NULL)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_header, output, NULL);
}
