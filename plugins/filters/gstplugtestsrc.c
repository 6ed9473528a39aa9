/**
 * SECTION:element-plugtestsrc
 *
 * Makes up animation: a walking figure, a talking face, or any number of drifting objects. A frame
 * depends on its time alone, so seeking and playing give the same values. The frame rate comes from
 * downstream, and is 30 if downstream leaves it open. It runs for ever unless `num-buffers` is set.
 *
 * |[
 * gst-launch-1.0 plugtestsrc pattern=face ! plugrender ! videoconvert ! autovideosink
 * ]|
 */
#include "base/limits.h"
#include "gstplugfields.h"
#include "gstplugpads.h"
#include "gstplugstream.h"
#include "rig/patterns/pattern.h"

#include <gst/base/gstpushsrc.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_test_src_debug);
#define GST_CAT_DEFAULT gst_plug_test_src_debug

#define DEFAULT_RATE 30

#define GST_TYPE_PLUG_TEST_SRC (gst_plug_test_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugTestSrc, gst_plug_test_src, GST, PLUG_TEST_SRC, GstPushSrc)

struct _GstPlugTestSrc {
  GstPushSrc parent;

  /* Under the object lock. */
  PlugPatternKind kind;
  guint n_objects;

  /* The streaming thread's own. */
  PlugPattern *pattern;
  GstClockTime position; /* the next frame is the one that covers this */
};

G_DEFINE_TYPE (GstPlugTestSrc, gst_plug_test_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DECLARE (plugtestsrc);
GST_ELEMENT_REGISTER_DEFINE (plugtestsrc, "plugtestsrc", GST_RANK_NONE, GST_TYPE_PLUG_TEST_SRC);

static GType
register_pattern_type (void)
{
  static const GEnumValue values[] = {
    { PLUG_PATTERN_AVATAR, "A root, 20 bones and six face shapes, walking in a circle", "avatar" },
    { PLUG_PATTERN_FACE, "The 61 values of Live Link Face, talking", "face" },
    { PLUG_PATTERN_OBJECTS, "Loose objects, each on a smooth path that never repeats", "objects" },
    { 0, NULL, NULL },
  };

  return g_enum_register_static ("GstPlugTestSrcPattern", values);
}

static void
gst_plug_test_src_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (g_str_equal (pspec->name, "is-live")) {
    gst_base_src_set_live (GST_BASE_SRC (object), g_value_get_boolean (value));
  } else {
    gst_plug_field_set (object, id, value, pspec);
    gst_pad_mark_reconfigure (GST_BASE_SRC_PAD (object));
  }
}

static void
gst_plug_test_src_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (g_str_equal (pspec->name, "is-live"))
    g_value_set_boolean (value, gst_base_src_is_live (GST_BASE_SRC (object)));
  else
    gst_plug_field_get (object, id, value, pspec);
}

static gboolean
gst_plug_test_src_negotiate (GstBaseSrc *src)
{
  GstPlugTestSrc *self = GST_PLUG_TEST_SRC (src);
  g_autoptr (GstCaps) possible = gst_pad_get_pad_template_caps (src->srcpad);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (src->srcpad, possible);
  int rate_n;
  int rate_d;

  if (gst_caps_is_empty (wanted))
    return FALSE;
  wanted = gst_caps_make_writable (wanted);

  GstStructure *structure = gst_caps_get_structure (wanted, 0);

  gst_structure_fixate_field_nearest_fraction (structure, "framerate", DEFAULT_RATE, 1);
  if (!gst_structure_get_fraction (structure, "framerate", &rate_n, &rate_d))
    return FALSE;

  GST_OBJECT_LOCK (self);
  PlugPatternKind kind = self->kind;
  guint n_objects = self->n_objects;
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "making %d/%d frames a second", rate_n, rate_d);
  g_clear_pointer (&self->pattern, plug_pattern_free);
  self->pattern = plug_pattern_new (kind, n_objects, rate_n, rate_d);

  g_autoptr (GstCaps) caps =
      gst_plug_caps_new (GST_PLUG_RAW, plug_pattern_get_header (self->pattern));

  return gst_base_src_set_caps (src, caps);
}

static GstFlowReturn
gst_plug_test_src_create (GstPushSrc *src, GstBuffer **out)
{
  GstPlugTestSrc *self = GST_PLUG_TEST_SRC (src);
  GstMapInfo map;

  if (self->pattern == NULL)
    return GST_FLOW_NOT_NEGOTIATED;

  const PlugHeader *header = plug_pattern_get_header (self->pattern);
  guint64 period = header->rate_d * GST_SECOND;
  /* Frame times are rounded down, so a position less than 1 ns before a frame's exact time is in
   * it. */
  guint64 index = gst_util_uint64_scale_ceil (self->position + 1, header->rate_n, period) - 1;
  GstClockTime pts = gst_util_uint64_scale (index, period, header->rate_n);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, header->n_values * sizeof (float), NULL);

  gst_buffer_map (buffer, &map, GST_MAP_WRITE);
  plug_pattern_fill (self->pattern, (double) pts / GST_SECOND, (float *) map.data);
  gst_buffer_unmap (buffer, &map);

  self->position = gst_util_uint64_scale (index + 1, period, header->rate_n);
  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = self->position - pts;
  *out = buffer;
  return GST_FLOW_OK;
}

/* Giving times makes the base class wait for the clock. */
static void
gst_plug_test_src_get_times (
    GstBaseSrc *src, GstBuffer *buffer, GstClockTime *start, GstClockTime *end)
{
  if (gst_base_src_is_live (src)) {
    *start = GST_BUFFER_PTS (buffer);
    *end = *start + GST_BUFFER_DURATION (buffer);
  }
}

static gboolean
gst_plug_test_src_is_seekable (GstBaseSrc *src)
{
  return TRUE;
}

static gboolean
gst_plug_test_src_do_seek (GstBaseSrc *src, GstSegment *segment)
{
  if (segment->rate < 0)
    return FALSE;
  segment->time = segment->start;
  GST_PLUG_TEST_SRC (src)->position = segment->position;
  return TRUE;
}

static gboolean
gst_plug_test_src_query (GstBaseSrc *src, GstQuery *query)
{
  /* Frames are made on demand and none is ever dropped, so there is no maximum latency. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    gst_query_set_latency (query, gst_base_src_is_live (src), 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  }
  return GST_BASE_SRC_CLASS (gst_plug_test_src_parent_class)->query (src, query);
}

static gboolean
gst_plug_test_src_stop (GstBaseSrc *src)
{
  g_clear_pointer (&GST_PLUG_TEST_SRC (src)->pattern, plug_pattern_free);
  return TRUE;
}

static void
gst_plug_test_src_class_init (GstPlugTestSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *base_class = GST_BASE_SRC_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_test_src_debug, "plugtestsrc", 0, "Animation test source");

  object_class->set_property = gst_plug_test_src_set_property;
  object_class->get_property = gst_plug_test_src_get_property;
  gst_plug_class_add_field (klass, offsetof (GstPlugTestSrc, kind),
      g_param_spec_enum ("pattern", "Pattern",
          "What moves. Changing it while playing changes the header", register_pattern_type (),
          PLUG_PATTERN_AVATAR, GST_PLUG_FIELD_PLAYING));
  gst_plug_class_add_field (klass, offsetof (GstPlugTestSrc, n_objects),
      g_param_spec_uint ("objects", "Objects", "The number of objects in the objects pattern", 1,
          PLUG_MAX_NODES, 100, GST_PLUG_FIELD_PLAYING));
  gst_plug_class_add_field (klass, GST_PLUG_NO_FIELD,
      g_param_spec_boolean ("is-live", "Is live",
          "Give each frame at its time on the clock, as a tracker does", FALSE,
          GST_PLUG_FIELD_FLAGS));

  gst_element_class_set_static_metadata (element_class, "Animation test source", "Source/Animation",
      "Makes a walking figure, a talking face or drifting objects", "The Plug contributors");
  gst_plug_class_add_pads (
      klass, NULL, GST_PLUG_RAW ", framerate = (fraction) [ 1/3600, 1000000/1 ]");

  base_class->negotiate = gst_plug_test_src_negotiate;
  base_class->get_times = gst_plug_test_src_get_times;
  base_class->is_seekable = gst_plug_test_src_is_seekable;
  base_class->do_seek = gst_plug_test_src_do_seek;
  base_class->query = gst_plug_test_src_query;
  base_class->stop = gst_plug_test_src_stop;
  GST_PUSH_SRC_CLASS (klass)->create = gst_plug_test_src_create;
}

static void
gst_plug_test_src_init (GstPlugTestSrc *self)
{
  gst_plug_fields_init (self);
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}
