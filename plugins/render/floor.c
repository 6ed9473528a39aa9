#include "floor.h"

#define FLOOR_RADIUS 2.6 /* in radii of the camera's view */
#define HAZE_SIZE 128    /* pixels */

cairo_pattern_t *
plug_floor_new_haze (void)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, HAZE_SIZE, HAZE_SIZE);
  cairo_pattern_t *haze = cairo_pattern_create_for_surface (surface);
  /* In perspective, a circle's centre lies above the middle of its ellipse. */
  cairo_pattern_t *gradient = cairo_pattern_create_radial (0.5, 0.2, 0, 0.5, 0.5, 0.49);
  PlugColor color = PLUG_COLOR_BACKGROUND;
  cairo_t *cr = cairo_create (surface);

  cairo_pattern_add_color_stop_rgba (gradient, 0, color.red, color.green, color.blue, 0);
  cairo_pattern_add_color_stop_rgba (gradient, 1, color.red, color.green, color.blue, 1);
  cairo_scale (cr, HAZE_SIZE, HAZE_SIZE);
  cairo_set_source (cr, gradient);
  cairo_paint (cr);
  cairo_pattern_set_extend (haze, CAIRO_EXTEND_PAD);
  cairo_pattern_set_filter (haze, CAIRO_FILTER_BILINEAR);

  cairo_destroy (cr);
  cairo_pattern_destroy (gradient);
  cairo_surface_destroy (surface);
  return haze;
}

/* Half a metre for anything near a person's size, and otherwise 1, 2 or 5 times a power of ten. */
static double
choose_spacing (double radius)
{
  double power = pow (10, floor (log10 (radius / 2)));

  if (radius > 0.4 && radius < 3)
    return 0.5;
  return power * (radius >= 10 * power ? 5 : radius >= 4 * power ? 2 : 1);
}

/* Adds the lines that run @along the floor, as far as a circle under the camera's target. */
static void
add_grid_lines (cairo_t *cr, const PlugCamera *camera, PlugVec along, double spacing, double radius)
{
  PlugVec across = { along.z, 0, along.x };
  PlugVec center = { camera->target.x, camera->ground, camera->target.z };
  double first = -fmod (plug_vec_dot (center, across), spacing);
  int n_lines = (int) (radius / spacing) + 1;

  for (int i = -n_lines; i <= n_lines; i++) {
    double offset = first + i * spacing;
    PlugVec middle = plug_vec_add (center, plug_vec_scale (across, offset));
    PlugVec half = plug_vec_scale (along, sqrt (fmax (radius * radius - offset * offset, 0)));
    PlugSpot from = plug_camera_project (camera, plug_vec_subtract (middle, half));
    PlugSpot to = plug_camera_project (camera, plug_vec_add (middle, half));

    if (from.scale > 0 && to.scale > 0) {
      cairo_move_to (cr, from.x, from.y);
      cairo_line_to (cr, to.x, to.y);
    }
  }
}

void
plug_floor_draw (cairo_t *cr, PlugBox box, const PlugCamera *camera, cairo_pattern_t *haze)
{
  double radius = FLOOR_RADIUS * camera->radius;
  double spacing = choose_spacing (camera->radius);
  PlugVec center = { camera->target.x, camera->ground, camera->target.z };
  PlugVec away = { camera->right.z * radius, 0, -camera->right.x * radius };
  PlugSpot far = plug_camera_project (camera, plug_vec_add (center, away));
  PlugSpot near = plug_camera_project (camera, plug_vec_subtract (center, away));
  double half_width = radius * sqrt (far.scale * near.scale);
  cairo_matrix_t matrix;

  if (half_width < 1 || near.y - far.y < 1)
    return;

  cairo_save (cr);
  cairo_rectangle (cr, box.x, floor (far.y), box.width, ceil (near.y - far.y));
  cairo_clip (cr);
  plug_paint_box (cr, box, PLUG_COLOR_FLOOR, 1);
  add_grid_lines (cr, camera, (PlugVec){ 1, 0, 0 }, spacing, radius);
  add_grid_lines (cr, camera, (PlugVec){ 0, 0, 1 }, spacing, radius);
  plug_paint_color (cr, PLUG_COLOR_FAINT, 0.5);
  cairo_set_line_width (cr, MAX (box.height / 480, 0.7));
  cairo_stroke (cr);

  cairo_matrix_init_scale (&matrix, HAZE_SIZE / (2 * half_width), HAZE_SIZE / (near.y - far.y));
  cairo_matrix_translate (&matrix, half_width - far.x, -far.y);
  cairo_pattern_set_matrix (haze, &matrix);
  cairo_set_source (cr, haze);
  cairo_paint (cr);
  cairo_restore (cr);
}
