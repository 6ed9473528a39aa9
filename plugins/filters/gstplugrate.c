/**
 * SECTION:element-plugrate
 *
 * Samples a stream at the frame rate that downstream asks for, counting from running time 0.
 * Rotations take the shorter arc, and discrete values are held. An output frame whose time is in a
 * gap is a gap. A frame that is already on time passes untouched. If downstream leaves the rate
 * open, it is the input's, or 30.
 *
 * With #GstPlugRate:transition-speed it also eases towards each new pose, which hides jitter and
 * steps at the price of some lag.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugrate ! application/x-plug-raw,framerate=24/1 ! \
 *     plugbvhenc ! filesink location=walk.bvh
 * ]|
 */
#include "formats/csv/conventions.h"
#include "gstplugresampler.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_rate_debug);
#define GST_CAT_DEFAULT gst_plug_rate_debug

#define SRC_CAPS GST_PLUG_RAW ", framerate = (fraction) [ 1/3600, 1000000/1 ]"

#define DEFAULT_TRANSITION_SPEED 0.0
#define DEFAULT_RATE 30 /* if neither side has one */

enum {
  PROP_0,
  PROP_TRANSITION_SPEED,
};

#define GST_TYPE_PLUG_RATE (gst_plug_rate_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRate, gst_plug_rate, GST, PLUG_RATE, GstPlugResampler)

struct _GstPlugRate {
  GstPlugResampler parent;

  /* Written by the streaming thread, under the object lock. */
  int rate_n; /* 0 until negotiated */
  int rate_d;

  PlugHeader *pushed_header; /* the input's header, of which the output caps hold a copy */
};

G_DEFINE_TYPE (GstPlugRate, gst_plug_rate, GST_TYPE_PLUG_RESAMPLER)
GST_ELEMENT_REGISTER_DECLARE (plugrate);
GST_ELEMENT_REGISTER_DEFINE (plugrate, "plugrate", GST_RANK_NONE, GST_TYPE_PLUG_RATE);

static void
gst_plug_rate_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_TRANSITION_SPEED)
    gst_plug_resampler_set_transition_speed (
        GST_PLUG_RESAMPLER (object), g_value_get_double (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
gst_plug_rate_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_TRANSITION_SPEED)
    g_value_set_double (
        value, gst_plug_resampler_get_transition_speed (GST_PLUG_RESAMPLER (object)));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

/* A sealed copy of @header at the output's rate, once that is known. */
static PlugHeader *
gst_plug_rate_convert_header (GstPlugFilter *filter, PlugHeader *header, GError **error)
{
  GstPlugRate *self = GST_PLUG_RATE (filter);
  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  GST_OBJECT_LOCK (self);
  if (self->rate_n > 0)
    plug_header_set_rate (copy, self->rate_n, self->rate_d);
  GST_OBJECT_UNLOCK (self);
  /* The gaps are no longer a table's own blank rows. */
  plug_header_set_metadata (copy, PLUG_CSV_BLANK_ROWS, NULL);
  if (!plug_header_seal (copy, NULL))
    g_warn_if_reached ();
  return g_steal_pointer (&copy);
}

static gboolean
gst_plug_rate_push_header (GstPlugRate *self, PlugHeader *header)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  g_autoptr (PlugHeader) output = gst_plug_rate_convert_header (filter, header, NULL);

  g_clear_pointer (&self->pushed_header, plug_header_unref);
  if (!gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, output))
    return FALSE;
  self->pushed_header = plug_header_ref (header);
  return TRUE;
}

static gboolean
gst_plug_rate_negotiate (GstPlugResampler *resampler, GstStructure *allowed, PlugHeader *header)
{
  GstPlugRate *self = GST_PLUG_RATE (resampler);
  int rate_n = header->rate_n > 0 ? (int) header->rate_n : DEFAULT_RATE;
  int rate_d = (int) header->rate_d;

  gst_structure_fixate_field_nearest_fraction (allowed, "framerate", rate_n, rate_d);
  if (!gst_structure_get_fraction (allowed, "framerate", &rate_n, &rate_d))
    return FALSE;

  GST_DEBUG_OBJECT (self, "from %u/%u to %d/%d", header->rate_n, header->rate_d, rate_n, rate_d);
  GST_OBJECT_LOCK (self);
  self->rate_n = rate_n;
  self->rate_d = rate_d;
  GST_OBJECT_UNLOCK (self);
  return gst_plug_rate_push_header (self, header);
}

static GstFlowReturn
gst_plug_rate_push (GstPlugResampler *resampler, const PlugResampled *frame, gboolean in_gap)
{
  GstPlugRate *self = GST_PLUG_RATE (resampler);

  if (frame->header != self->pushed_header && !gst_plug_rate_push_header (self, frame->header))
    return GST_PAD_IS_FLUSHING (GST_PLUG_FILTER (self)->srcpad) ? GST_FLOW_FLUSHING
                                                                : GST_FLOW_NOT_NEGOTIATED;
  return gst_plug_resampler_push_buffer (resampler,
      gst_plug_frame_new (frame->header, frame->values, frame->time, frame->duration), frame);
}

static void
gst_plug_rate_stop (GstPlugFilter *filter)
{
  GstPlugRate *self = GST_PLUG_RATE (filter);

  GST_PLUG_FILTER_CLASS (gst_plug_rate_parent_class)->stop (filter);
  g_clear_pointer (&self->pushed_header, plug_header_unref);
  GST_OBJECT_LOCK (self);
  self->rate_n = 0;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_rate_class_init (GstPlugRateClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugResamplerClass *resampler_class = GST_PLUG_RESAMPLER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_rate_debug, "plugrate", 0, "Animation resampler");

  object_class->set_property = gst_plug_rate_set_property;
  object_class->get_property = gst_plug_rate_get_property;
  g_object_class_install_property (object_class, PROP_TRANSITION_SPEED,
      g_param_spec_double ("transition-speed", "Transition speed",
          "How fast the output eases towards the input, per second: at 10 it goes 63% of the way "
          "in 0.1 s. 0 turns easing off",
          0, G_MAXDOUBLE, DEFAULT_TRANSITION_SPEED,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));

  gst_element_class_set_static_metadata (element_class, "Animation resampler",
      "Filter/Converter/Animation", "Samples animation at a fixed frame rate, and can smooth it",
      "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, SRC_CAPS);

  resampler_class->negotiate = gst_plug_rate_negotiate;
  resampler_class->push = gst_plug_rate_push;
  GST_PLUG_FILTER_CLASS (klass)->convert_header = gst_plug_rate_convert_header;
  GST_PLUG_FILTER_CLASS (klass)->stop = gst_plug_rate_stop;
}

static void
gst_plug_rate_init (GstPlugRate *self)
{
  gst_plug_resampler_set_transition_speed (GST_PLUG_RESAMPLER (self), DEFAULT_TRANSITION_SPEED);
}
