#include "objects.h"

#define MAX_DETAILED 300 /* objects that get a shadow, and axes that show how they are turned */
#define MAX_LABELLED 12

typedef struct {
  guint node;
  PlugSpot spot;
} Object;

static int
compare_far_first (gconstpointer a, gconstpointer b)
{
  double difference = ((const Object *) a)->spot.scale - ((const Object *) b)->spot.scale;

  return (difference > 0) - (difference < 0);
}

static GArray *
collect_objects (const PlugScene *scene, const PlugCamera *camera)
{
  GArray *objects = g_array_new (FALSE, FALSE, sizeof (Object));

  for (guint i = 0; i < scene->pose->header->n_nodes; i++) {
    if (!scene->shown[i] || scene->roles[i].role != PLUG_ROLE_OBJECT)
      continue;

    Object object = { i, plug_camera_project (camera, scene->pose->world[i].origin) };

    if (object.spot.scale > 0)
      g_array_append_val (objects, object);
  }
  g_array_sort (objects, compare_far_first);
  return objects;
}

static PlugColor
color_at (PlugSpot spot)
{
  return plug_color_mix (
      plug_color_mix (PLUG_COLOR_BRIGHT, PLUG_COLOR_LEFT, MIN (2 * spot.depth, 1)),
      PLUG_COLOR_BACKGROUND, MAX (spot.depth - 0.45, 0));
}

static void
draw_line (cairo_t *cr, PlugSpot from, PlugSpot to, double width)
{
  if (to.scale == 0)
    return;
  cairo_move_to (cr, from.x, from.y);
  cairo_line_to (cr, to.x, to.y);
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
}

/* A line down to a shadow shows how high the object is. */
static void
draw_footing (cairo_t *cr, const PlugCamera *camera, PlugVec origin, PlugSpot spot, double radius)
{
  PlugSpot foot = plug_camera_project (camera, (PlugVec){ origin.x, camera->ground, origin.z });

  plug_paint_color (cr, PLUG_COLOR_FAINT, 0.22);
  draw_line (cr, spot, foot, 0.2 * radius * spot.scale);
  plug_paint_ellipse (cr, foot.x, foot.y, radius * foot.scale, 0.5 * radius * foot.scale);
  cairo_set_source_rgba (cr, 0, 0, 0, 0.35);
  cairo_fill (cr);
}

static void
draw_detailed (
    cairo_t *cr, const PlugCamera *camera, const PlugAffine *world, PlugSpot spot, double radius)
{
  static const PlugColor axis_colors[] = { { 0.96, 0.42, 0.38 }, { 0.5, 0.85, 0.5 },
    { 0.42, 0.56, 1 } };

  draw_footing (cr, camera, world->origin, spot, radius);
  for (guint i = 0; i < 3; i++) {
    PlugVec axis = plug_vec_scale (world->axis[i], 2.8 * radius / plug_vec_length (world->axis[i]));

    plug_paint_color (cr, axis_colors[i], 1 - 0.5 * spot.depth);
    draw_line (cr, spot, plug_camera_project (camera, plug_vec_add (world->origin, axis)),
        0.35 * radius * spot.scale);
  }
  cairo_arc (cr, spot.x, spot.y, radius * spot.scale, 0, 2 * G_PI);
  plug_paint_color (cr, color_at (spot), 1);
  cairo_fill (cr);
}

/* Squares on whole pixels are many times quicker than discs. */
static void
draw_speck (cairo_t *cr, PlugSpot spot, double radius)
{
  double side = fmax (round (2 * radius * spot.scale), 1);

  plug_paint_box (cr, (PlugBox){ round (spot.x - side / 2), round (spot.y - side / 2), side, side },
      color_at (spot), 1);
}

/* A label that would cover another moves up by a line. */
static void
draw_labels (const PlugScene *scene, cairo_t *cr, PlugLettering *lettering, const GArray *objects,
    double line)
{
  PlugBox boxes[MAX_LABELLED];

  for (guint i = 0; i < objects->len; i++) {
    Object object = g_array_index (objects, Object, i);
    PlugBox box = { object.spot.x + 0.7 * line, round (object.spot.y - 1.2 * line), 8 * line,
      line };

    for (guint other = 0; other < i;) {
      gboolean overlaps =
          fabs (boxes[other].x - box.x) < box.width / 2 && fabs (boxes[other].y - box.y) < line;

      box.y = overlaps ? boxes[other].y - line : box.y;
      other = overlaps ? 0 : other + 1;
    }
    boxes[i] = box;
    plug_lettering_draw (lettering, cr, box, PLUG_ALIGN_LEFT, PLUG_COLOR_FAINT,
        scene->pose->header->nodes[object.node].label);
  }
}

void
plug_objects_draw (const PlugScene *scene, cairo_t *cr, PlugLettering *lettering, PlugBox box,
    const PlugCamera *camera)
{
  g_autoptr (GArray) objects = collect_objects (scene, camera);
  double radius = camera->radius * fmin (0.025, 0.3 / sqrt (objects->len + 100));

  for (guint i = 0; i < objects->len; i++) {
    Object object = g_array_index (objects, Object, i);

    if (objects->len <= MAX_DETAILED)
      draw_detailed (cr, camera, &scene->pose->world[object.node], object.spot, radius);
    else
      draw_speck (cr, object.spot, radius);
  }
  if (objects->len <= MAX_LABELLED)
    draw_labels (scene, cr, lettering, objects, round (MIN (box.width, box.height) / 26));
}
