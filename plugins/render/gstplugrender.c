/**
 * SECTION:element-plugrender
 *
 * Draws a stream as video, at whatever size and frame rate downstream asks for: skeletons and loose
 * objects over a floor, a face for values with ARKit's or VRM's names, and bars for other values.
 * Through a gap the last frame stays, dimmed once the gap is known to last 0.1 s.
 *
 * |[
 * gst-launch-1.0 plugtestsrc ! plugrender ! video/x-raw,width=1280,height=720 ! videoconvert ! \
 *     autovideosink
 * ]|
 */
#include "gstplugrender.h"

#include "picture.h"

#include <gst/video/video.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_render_debug);
#define GST_CAT_DEFAULT gst_plug_render_debug

/* cairo's pixels are 32-bit words in the machine's byte order. */
#if G_BYTE_ORDER == G_LITTLE_ENDIAN
#define FORMAT "BGRx"
#else
#define FORMAT "xRGB"
#endif

#define SRC_CAPS \
  "video/x-raw, format = (string) " FORMAT ", width = (int) [ 1, 16384 ], " \
  "height = (int) [ 1, 16384 ], framerate = (fraction) [ 1/3600, 1000/1 ]"

#define DEFAULT_WIDTH 640
#define DEFAULT_HEIGHT 480
#define DEFAULT_RATE 30

/* Dimming the picture for a frame or two that were lost would make it flicker. */
#define MIN_DIMMED_GAP (100 * GST_MSECOND)

struct _GstPlugRender {
  GstPlugResampler parent;

  /* The streaming thread's own. */
  GstVideoInfo info;
  GstBufferPool *pool;
  PlugPicture *picture;
  GstClockTime gap_start, gap_end; /* of the latest run of GAP events */
};

G_DEFINE_TYPE (GstPlugRender, gst_plug_render, GST_TYPE_PLUG_RESAMPLER)
GST_ELEMENT_REGISTER_DEFINE (plugrender, "plugrender", GST_RANK_MARGINAL, GST_TYPE_PLUG_RENDER);

static void
gst_plug_render_clear_pool (GstPlugRender *self)
{
  if (self->pool != NULL)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
}

/* cairo reads pixels back as it blends, so they are in plain memory, not in downstream's. */
static gboolean
gst_plug_render_make_pool (GstPlugRender *self, GstCaps *caps)
{
  gst_plug_render_clear_pool (self);
  self->pool = gst_video_buffer_pool_new ();

  GstStructure *config = gst_buffer_pool_get_config (self->pool);

  gst_buffer_pool_config_set_params (config, caps, (guint) self->info.size, 0, 0);
  return gst_buffer_pool_set_config (self->pool, config) &&
      gst_buffer_pool_set_active (self->pool, TRUE);
}

static void
fixate_size (GstStructure *structure)
{
  int width = DEFAULT_WIDTH;
  int height;

  /* If only one side is given, the other keeps the usual shape. */
  if (gst_structure_get_int (structure, "height", &height))
    width = GST_ROUND_UP_2 (height * DEFAULT_WIDTH / DEFAULT_HEIGHT);
  gst_structure_fixate_field_nearest_int (structure, "width", width);
  gst_structure_get_int (structure, "width", &width);
  gst_structure_fixate_field_nearest_int (
      structure, "height", GST_ROUND_UP_2 (width * DEFAULT_HEIGHT / DEFAULT_WIDTH));
}

static gboolean
gst_plug_render_negotiate (GstPlugResampler *resampler, GstStructure *allowed, PlugHeader *header)
{
  GstPlugRender *self = GST_PLUG_RENDER (resampler);

  fixate_size (allowed);
  gst_structure_fixate_field_nearest_fraction (allowed, "framerate", DEFAULT_RATE, 1);
  if (gst_structure_has_field (allowed, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (allowed, "pixel-aspect-ratio", 1, 1);
  else
    gst_structure_set (allowed, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);

  g_autoptr (GstCaps) caps =
      gst_caps_fixate (gst_caps_new_full (gst_structure_copy (allowed), NULL));

  GST_DEBUG_OBJECT (self, "drawing %" GST_PTR_FORMAT, caps);
  return gst_video_info_from_caps (&self->info, caps) && gst_plug_render_make_pool (self, caps) &&
      gst_plug_filter_push_caps (GST_PLUG_FILTER (self), caps);
}

static GstFlowReturn
gst_plug_render_push (GstPlugResampler *resampler, const PlugResampled *frame, gboolean in_gap)
{
  GstPlugRender *self = GST_PLUG_RENDER (resampler);
  GstClockTime position =
      gst_segment_to_stream_time (&GST_PLUG_FILTER (self)->segment, GST_FORMAT_TIME, frame->time);
  GstBuffer *buffer;
  GstMapInfo map;
  GstFlowReturn flow = gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL);

  if (flow != GST_FLOW_OK)
    return flow;
  if (self->picture == NULL)
    self->picture = plug_picture_new ();

  if (self->gap_end > self->gap_start && self->gap_end - self->gap_start < MIN_DIMMED_GAP)
    in_gap = FALSE;

  gst_buffer_map (buffer, &map, GST_MAP_READWRITE);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      map.data, CAIRO_FORMAT_RGB24, self->info.width, self->info.height, self->info.stride[0]);

  plug_picture_draw (
      self->picture, surface, frame, GST_CLOCK_TIME_IS_VALID (position) ? position : 0, in_gap);
  cairo_surface_destroy (surface);
  gst_buffer_unmap (buffer, &map);
  return gst_plug_resampler_push_buffer (resampler, buffer, frame);
}

static gboolean
gst_plug_render_handle_gap (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugRender *self = GST_PLUG_RENDER (filter);
  GstClockTime time, duration;

  gst_event_parse_gap (event, &time, &duration);
  if (!gst_plug_event_is_filler (event)) {
    if (time < self->gap_start || time > self->gap_end + GST_MSECOND)
      self->gap_start = time;
    self->gap_end = time + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : MIN_DIMMED_GAP);
  }
  return GST_PLUG_FILTER_CLASS (gst_plug_render_parent_class)->handle_gap (filter, event);
}

static void
gst_plug_render_stop (GstPlugFilter *filter)
{
  GstPlugRender *self = GST_PLUG_RENDER (filter);

  GST_PLUG_FILTER_CLASS (gst_plug_render_parent_class)->stop (filter);
  gst_plug_render_clear_pool (self);
  g_clear_pointer (&self->picture, plug_picture_free);
}

static void
gst_plug_render_class_init (GstPlugRenderClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugResamplerClass *resampler_class = GST_PLUG_RESAMPLER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_render_debug, "plugrender", 0, "Animation renderer");

  /* playbin picks decoders by the class "Codec/Decoder/Video". */
  gst_element_class_set_static_metadata (element_class, "Animation renderer", "Codec/Decoder/Video",
      "Draws skeletons, faces, objects and values as video", "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, SRC_CAPS);

  GST_PLUG_FILTER_CLASS (klass)->stop = gst_plug_render_stop;
  resampler_class->negotiate = gst_plug_render_negotiate;
  resampler_class->push = gst_plug_render_push;
  GST_PLUG_FILTER_CLASS (klass)->handle_gap = gst_plug_render_handle_gap;
  resampler_class->fills_gaps = TRUE;
  resampler_class->skips_late_ticks = TRUE;
}

static void
gst_plug_render_init (GstPlugRender *self)
{
}
