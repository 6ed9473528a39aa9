/**
 * SECTION:element-plumemux
 * @title: plumemux
 *
 * Writes animation, audio and an application's own samples to one .plm file, in running time. It
 * never seeks, so the file can go to a pipe.
 *
 * Pads can be requested and released while it runs. The file is finished once every pad has had
 * EOS, or when the element itself is sent EOS. With a live source, everything is written and synced
 * within 250 ms of its arrival, and no pad waits for another.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 plumemux name=mux ! filesink location=take.plm \
 *     plugtestsrc num-buffers=300 ! plugcurvefit ! mux. \
 *     audiotestsrc num-buffers=200 ! flacenc ! mux.
 * ]|
 *
 * After a decoder, plugwavsrc or plumedemux that has `exact` set, it writes the exact .plm that
 * `plug convert --exact` would. That stores one whole file and nothing else, so a second pad,
 * `layout=plume` and an early end are errors, and leave the output unfinished. The file's name,
 * time and mode are stored if it comes from a file source. Other input waits in a temporary file,
 * and is all that comes before its EOS.
 */
#include "gstplugfields.h"
#include "gstplugpacket.h"
#include "gstplugpads.h"
#include "gstplumemuxflow.h"
#include "gstplumepad.h"
#include "plm/messages.h"

#define GST_CAT_DEFAULT gst_plume_mux_debug

#define GST_TYPE_PLUME_MUX (gst_plume_mux_get_type ())
G_DECLARE_FINAL_TYPE (GstPlumeMux, gst_plume_mux, GST, PLUME_MUX, GstElement)

G_DEFINE_FINAL_TYPE (GstPlumeMux, gst_plume_mux, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plumemux);
GST_ELEMENT_REGISTER_DEFINE (plumemux, "plumemux", GST_RANK_NONE, GST_TYPE_PLUME_MUX);

static GType
register_layout_type (void)
{
  static const GEnumValue values[] = {
    { PLUG_PLM_LAYOUT_PLUG, "Animation is stored as it comes", "plug" },
    { PLUG_PLM_LAYOUT_PLUME, "As PLUME's own items: far larger, but its tools see them", "plume" },
    { 0, NULL, NULL },
  };
  GType type = g_enum_register_static ("GstPlumeMuxLayout", values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

/* What is downstream has no bearing on the inputs. In particular, flacenc must not be told that it
 * can go back and rewrite its header. */
static gboolean
gst_plume_mux_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
    case GST_QUERY_CONTEXT:
      return gst_pad_query_default (pad, parent, query);
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format, FALSE, 0, -1);
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
gst_plume_mux_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return FALSE;
}

static gboolean
is_number_taken (GstPlumeMux *self, PlugStreamKind kind, guint number)
{
  for (guint i = 0; i < self->inputs->len; i++) {
    GstPlumeMuxInput *input = g_ptr_array_index (self->inputs, i);

    if (input->kind == kind && input->number == number)
      return TRUE;
  }
  return FALSE;
}

/* NULL if @name is taken. */
static GstPad *
add_input (GstPlumeMux *self, GstPadTemplate *template, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *digits = name != NULL ? strchr (name, '_') : NULL;
  PlugStreamKind kind = PLUG_STREAM_ANIMATION;
  guint64 number = 0;

  while (!g_str_has_prefix (template->name_template, plug_stream_kind_name (kind)))
    kind++;
  if (digits == NULL || !g_ascii_string_to_unsigned (digits + 1, 10, 0, G_MAXUINT, &number, NULL)) {
    while (is_number_taken (self, kind, number))
      number++;
  }
  if (is_number_taken (self, kind, number))
    return NULL;

  g_autofree char *pad_name =
      g_strdup_printf ("%s_%u", plug_stream_kind_name (kind), (guint) number);
  GstPad *pad = gst_pad_new_from_template (template, pad_name);
  GstPlumeMuxInput *input = gst_plume_mux_input_new (pad, kind, number);

  g_ptr_array_add (self->inputs, input);
  if (self->writer != NULL)
    gst_plume_mux_start_input (self, input);
  return pad;
}

static void
warn_if_finished (GstPlumeMux *self, GstPad *pad)
{
  g_mutex_lock (&self->lock);
  gboolean is_late = self->writer != NULL && self->is_finishing;
  g_mutex_unlock (&self->lock);

  if (is_late)
    GST_ELEMENT_WARNING (self, STREAM, MUX,
        ("%s was requested after the file had ended, and is not in it", GST_PAD_NAME (pad)),
        ("A queue ahead of the pad lets it be linked before data flows"));
}

static GstPad *
gst_plume_mux_request_new_pad (
    GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  GstPlumeMux *self = GST_PLUME_MUX (element);
  GstPad *pad = add_input (self, template, name);

  if (pad == NULL)
    return NULL;
  warn_if_finished (self, pad);
  gst_pad_set_chain_function (pad, gst_plume_mux_chain);
  gst_pad_set_event_full_function (pad, gst_plume_mux_sink_event);
  gst_pad_set_query_function (pad, gst_plume_mux_sink_query);
  gst_element_add_pad (element, pad);
  return pad;
}

static void
gst_plume_mux_release_pad (GstElement *element, GstPad *pad)
{
  GstPlumeMux *self = GST_PLUME_MUX (element);
  GstPlumeMuxInput *input = gst_pad_get_element_private (pad);

  g_mutex_lock (&self->lock);
  if (input->track != NULL)
    plug_plm_track_end (g_steal_pointer (&input->track));
  g_ptr_array_remove (self->inputs, input);
  gst_plume_mux_finish_file (self, FALSE);
  g_cond_broadcast (&self->progress);
  g_mutex_unlock (&self->lock);

  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

static gboolean
gst_plume_mux_send_event (GstElement *element, GstEvent *event)
{
  GstPlumeMux *self = GST_PLUME_MUX (element);

  if (GST_EVENT_TYPE (event) != GST_EVENT_EOS)
    return GST_ELEMENT_CLASS (gst_plume_mux_parent_class)->send_event (element, event);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  gst_event_unref (event);
  gst_plume_mux_finish_file (self, TRUE);
  return self->writer != NULL;
}

static void
stop (GstPlumeMux *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = 0; i < self->inputs->len; i++)
    gst_plume_mux_input_stop (g_ptr_array_index (self->inputs, i));
  g_clear_pointer (&self->writer, plug_plm_writer_free);
}

static gboolean
gst_plume_mux_src_activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstPlumeMux *self = GST_PLUME_MUX (parent);

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (!active) {
    gst_plume_mux_set_flow (self, GST_FLOW_FLUSHING);
    return gst_pad_stop_task (pad);
  }
  g_mutex_lock (&self->lock);
  gst_plume_mux_begin_file (self);
  g_mutex_unlock (&self->lock);
  return gst_pad_start_task (pad, gst_plume_mux_loop, self, NULL);
}

static GstStateChangeReturn
gst_plume_mux_change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plume_mux_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (GST_PLUME_MUX (element));
  return result;
}

static void
gst_plume_mux_finalize (GObject *object)
{
  GstPlumeMux *self = GST_PLUME_MUX (object);

  g_clear_pointer (&self->writer, plug_plm_writer_free);
  g_ptr_array_unref (self->inputs);
  g_clear_error (&self->failure);
  plug_exact_sequence_clear (&self->stored);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->work);
  g_cond_clear (&self->progress);
  G_OBJECT_CLASS (gst_plume_mux_parent_class)->finalize (object);
}

static void
gst_plume_mux_class_init (GstPlumeMuxClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plume_mux_debug, "plumemux", 0, "PLUME muxer");

  object_class->finalize = gst_plume_mux_finalize;
  element_class->request_new_pad = gst_plume_mux_request_new_pad;
  element_class->release_pad = gst_plume_mux_release_pad;
  element_class->send_event = gst_plume_mux_send_event;
  element_class->change_state = gst_plume_mux_change_state;

  gst_plug_class_add_field (klass, offsetof (GstPlumeMux, layout),
      g_param_spec_enum ("layout", "Layout", "How animation is stored", register_layout_type (),
          PLUG_PLM_LAYOUT_PLUG, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlumeMux, sources),
      g_param_spec_boxed ("sources", "Sources",
          "The files that this one is converted from, each as its SHA-256 in hexadecimal, a space "
          "and its name. For plug restore, the SHA-256 may be followed by ,format=NAME "
          ",stream=NAME ,modified=MICROSECONDS ,mode=OCTAL and, in a salvage, ,original=SHA256, "
          "with values escaped as in a URL. They are stored when the file is finished",
          G_TYPE_STRV, GST_PLUG_FIELD_PLAYING));
  gst_plug_class_add_field (klass, offsetof (GstPlumeMux, options),
      g_param_spec_string ("options", "Options",
          "Free text that says how the sources were converted. It is stored with them", NULL,
          GST_PLUG_FIELD_PLAYING));
  gst_plug_class_add_field (klass, offsetof (GstPlumeMux, start_time),
      g_param_spec_int64 ("start-time", "Start time",
          "The date of time 0, in microseconds since 1970 (0: that of a stream from plumedemux, or "
          "else the clock's if a source is live)",
          0, PLUG_PLM_MAX_START_TIME, 0, GST_PLUG_FIELD_READY));

  gst_plug_class_add_pads (klass, NULL, GST_PLUME);
  gst_plume_class_add_pad_templates (element_class, GST_PAD_SINK, GST_PAD_REQUEST);
  gst_element_class_set_static_metadata (element_class, "PLUME muxer", "Codec/Muxer",
      "Writes animation, audio and samples to a .plm file", "The Plug contributors");
}

static void
gst_plume_mux_init (GstPlumeMux *self)
{
  gst_plug_fields_init (self);
  g_mutex_init (&self->lock);
  g_cond_init (&self->work);
  g_cond_init (&self->progress);
  self->inputs = g_ptr_array_new ();

  self->srcpad = gst_plug_add_src_pad (self);
  gst_pad_set_activatemode_function (self->srcpad, gst_plume_mux_src_activate_mode);
  gst_pad_set_event_function (self->srcpad, gst_plume_mux_src_event);
  gst_pad_use_fixed_caps (self->srcpad);
}
