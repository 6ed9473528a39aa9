#include "picture.h"

#include "bars.h"
#include "base/units.h"
#include "face.h"
#include "floor.h"
#include "objects.h"
#include "skeleton.h"

#define SKELETON_PITCH 0.24
#define OBJECTS_PITCH 0.5
#define SIDEBAR_FRACTION 0.3
#define LINES_PER_PICTURE 27
#define MIN_LINE 12     /* pixels */
#define MAX_ELAPSED 1.0 /* seconds between frames, past which the camera cuts */

struct _PlugPicture {
  PlugHeader *header;
  /* Each is NULL if the header has nothing for it. */
  PlugScene *scene;
  PlugExpression *expression;
  PlugBars *bars;

  PlugLettering *lettering;
  cairo_pattern_t *haze;
  PlugCamera camera;
  guint64 time; /* of the last frame */
};

/* A box of no width is not in use. */
typedef struct {
  double line; /* the height of a line of text */
  PlugBox main;
  PlugBox sidebar;
  PlugBox face;
  PlugBox bars;
} Layout;

PlugPicture *
plug_picture_new (void)
{
  PlugPicture *picture = g_new0 (PlugPicture, 1);

  picture->lettering = plug_lettering_new ();
  picture->haze = plug_floor_new_haze ();
  return picture;
}

static void
clear_parts (PlugPicture *picture)
{
  g_clear_pointer (&picture->header, plug_header_unref);
  g_clear_pointer (&picture->scene, plug_scene_free);
  g_clear_pointer (&picture->expression, g_array_unref);
  g_clear_pointer (&picture->bars, plug_bars_free);
}

void
plug_picture_free (PlugPicture *picture)
{
  clear_parts (picture);
  plug_lettering_free (picture->lettering);
  cairo_pattern_destroy (picture->haze);
  g_free (picture);
}

static void
set_header (PlugPicture *picture, PlugHeader *header)
{
  g_autofree gboolean *claimed = g_new0 (gboolean, header->n_properties + 1);

  clear_parts (picture);
  picture->header = plug_header_ref (header);
  picture->scene = header->n_nodes > 0 ? plug_scene_new (header) : NULL;
  picture->expression = plug_expression_new (header, claimed);
  picture->bars = plug_bars_new (header, claimed);
}

/* The first of scene, face and bars takes the main box, and the others share a sidebar. */
static Layout
lay_out (const PlugPicture *picture, double width, double height)
{
  gboolean has_face = picture->expression != NULL;
  gboolean has_bars = picture->bars != NULL;
  gboolean has_sidebar = (picture->scene != NULL) + has_face + has_bars > 1;
  double side = has_sidebar ? round (SIDEBAR_FRACTION * width) : 0;
  double line = fmax (round (fmin (height, width) / LINES_PER_PICTURE), MIN_LINE);
  Layout layout = {
    .line = line,
    .main = { 0, 0, width - side, height },
    .sidebar = { width - side, 0, side, height },
  };
  PlugBox rest = has_sidebar ? layout.sidebar : (PlugBox){ 0, line, width, height - line };

  layout.face = picture->scene != NULL ? layout.sidebar : layout.main;
  if (picture->scene != NULL && has_face && has_bars) {
    layout.face.height = fmin (round (1.2 * side), height / 2);
    rest.y += layout.face.height - line;
    rest.height -= layout.face.height - line;
  }
  layout.bars =
      (PlugBox){ rest.x + line, rest.y + line, rest.width - 2 * line, rest.height - 1.5 * line };
  return layout;
}

static void
draw_caption (PlugPicture *picture, cairo_t *cr, const Layout *layout, guint64 position)
{
  double line = layout->line;
  PlugBox right = { line, round (0.5 * line), layout->main.width - 2 * line, line };
  PlugBox left = { right.x, right.y, right.width - 4.5 * line, line };
  guint64 hundredths = position / (10 * PLUG_MILLISECOND);
  g_autofree char *time = g_strdup_printf ("%u:%02u.%02u", (guint) (hundredths / 6000),
      (guint) (hundredths / 100 % 60), (guint) (hundredths % 100));

  plug_lettering_draw (
      picture->lettering, cr, left, PLUG_ALIGN_LEFT, PLUG_COLOR_FAINT, picture->header->name);
  plug_lettering_draw (picture->lettering, cr, right, PLUG_ALIGN_RIGHT, PLUG_COLOR_FAINT, time);
}

/* The points for the camera to follow: the skeletons or, lacking any, the objects. */
static GArray *
find_subject (const PlugScene *scene, const GArray *limbs)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (PlugVec));

  for (guint i = 0; i < limbs->len; i++) {
    PlugLimb limb = g_array_index (limbs, PlugLimb, i);

    limb.to.y += limb.radius;
    g_array_append_val (points, limb.from);
    g_array_append_val (points, limb.to);
  }
  for (guint i = 0; limbs->len == 0 && i < scene->pose->header->n_nodes; i++) {
    if (scene->shown[i])
      g_array_append_val (points, scene->pose->world[i].origin);
  }
  return points;
}

/* @elapsed is the seconds since the camera last moved. */
static void
draw_scene (PlugPicture *picture, cairo_t *cr, PlugBox box, const float *frame, double elapsed)
{
  PlugScene *scene = picture->scene;
  PlugCamera *camera = &picture->camera;

  plug_scene_update (scene, frame);

  g_autoptr (GArray) limbs = plug_skeleton_find_limbs (scene);
  g_autoptr (GArray) subject = find_subject (scene, limbs);

  plug_camera_follow (camera, (PlugVec *) subject->data, subject->len, limbs->len == 0, elapsed);
  plug_camera_set_view (
      camera, box, limbs->len > 0 ? SKELETON_PITCH : OBJECTS_PITCH, scene->faces_back);
  plug_floor_draw (cr, box, camera, picture->haze);
  plug_objects_draw (scene, cr, picture->lettering, box, camera);
  plug_skeleton_draw (limbs, cr, camera);
}

static void
draw_parts (PlugPicture *picture, cairo_t *cr, const Layout *layout, const PlugResampled *frame)
{
  double elapsed = ((double) frame->time - (double) picture->time) / PLUG_SECOND;
  double features[PLUG_N_FEATURES];

  plug_paint_box (cr, layout->main, PLUG_COLOR_BACKGROUND, 1);
  if (picture->scene != NULL)
    draw_scene (picture, cr, layout->main, frame->values,
        elapsed > 0 && elapsed <= MAX_ELAPSED ? elapsed : INFINITY);
  plug_paint_box (cr, layout->sidebar, PLUG_COLOR_PANEL, 1);
  if (picture->expression != NULL) {
    plug_expression_read (picture->expression, frame->values, features);
    plug_face_draw (cr, layout->face, features);
  }
  if (picture->bars != NULL)
    plug_bars_draw (
        picture->bars, cr, picture->lettering, layout->bars, layout->line, frame->values);
}

void
plug_picture_draw (PlugPicture *picture, cairo_surface_t *surface, const PlugResampled *frame,
    guint64 position, gboolean in_gap)
{
  double width = cairo_image_surface_get_width (surface);
  double height = cairo_image_surface_get_height (surface);
  cairo_t *cr = cairo_create (surface);

  if (frame->header != picture->header)
    set_header (picture, frame->header);

  Layout layout = lay_out (picture, width, height);

  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  draw_parts (picture, cr, &layout, frame);
  if (in_gap) {
    plug_paint_box (cr, (PlugBox){ 0, 0, width, height }, PLUG_COLOR_BACKGROUND, 0.7);
    plug_lettering_draw (picture->lettering, cr,
        (PlugBox){ 0, height - 2.5 * layout.line, width, 1.5 * layout.line }, PLUG_ALIGN_CENTER,
        PLUG_COLOR_RIGHT, "no data");
  }
  draw_caption (picture, cr, &layout, position);
  picture->time = frame->time;
  cairo_destroy (cr);
}
