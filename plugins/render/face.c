/* The face is drawn in units of half its height, from its middle, with Y down. Its left side is on
 * the right of the picture. */
#include "face.h"

#include <math.h>

#define SKIN ((PlugColor){ 0.80, 0.84, 0.90 })
#define SHADE ((PlugColor){ 0.62, 0.68, 0.78 })
#define INK ((PlugColor){ 0.13, 0.16, 0.23 })
#define TONGUE ((PlugColor){ 0.93, 0.45, 0.42 })
#define WHITE ((PlugColor){ 1, 1, 1 })

#define JAW_DROP 0.22
#define MOUTH_Y 0.47
#define EYE_X 0.31
#define EYE_Y (-0.14)
#define EYE_HALF_WIDTH 0.17

static void
stroke (cairo_t *cr, PlugColor color, double width)
{
  plug_paint_color (cr, color, 1);
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
}

static void
fill_ellipse (cairo_t *cr, PlugColor color, double x, double y, double radius_x, double radius_y)
{
  plug_paint_ellipse (cr, x, y, radius_x, radius_y);
  plug_paint_color (cr, color, 1);
  cairo_fill (cr);
}

static void
draw_head (cairo_t *cr, const double *features)
{
  double chin = 0.95 + JAW_DROP * fmax (features[PLUG_FEATURE_JAW_OPEN], 0);
  double cheek = 0.76 + 0.22 * fmax (features[PLUG_FEATURE_CHEEK_PUFF], 0);
  double turned = 0.15 * features[PLUG_FEATURE_HEAD_YAW];

  fill_ellipse (cr, SHADE, turned - 0.77, 0, 0.11, 0.19);
  fill_ellipse (cr, SHADE, turned + 0.77, 0, 0.11, 0.19);
  cairo_move_to (cr, 0, -1);
  cairo_curve_to (cr, 0.48, -1, 0.76, -0.68, 0.76, -0.15);
  cairo_curve_to (cr, cheek, 0.55, 0.42, chin, -turned, chin);
  cairo_curve_to (cr, -0.42, chin, -cheek, 0.55, -0.76, -0.15);
  cairo_curve_to (cr, -0.76, -0.68, -0.48, -1, 0, -1);
  plug_paint_color (cr, SKIN, 1);
  cairo_fill (cr);
}

static void
add_eye_outline (cairo_t *cr, double upper, double lower)
{
  cairo_move_to (cr, -EYE_HALF_WIDTH, 0);
  cairo_curve_to (cr, -0.1, upper, 0.1, upper, EYE_HALF_WIDTH, 0);
  cairo_curve_to (cr, 0.1, lower, -0.1, lower, -EYE_HALF_WIDTH, 0);
  cairo_close_path (cr);
}

/* Draws round the middle of an eye, with X outwards. @side is 0 on the left and 1 on the right. */
static void
draw_eye_and_brow (cairo_t *cr, const double *features, guint side)
{
  double wide = features[PLUG_FEATURE_EYE_WIDE + side];
  double lower = 0.11 + 0.07 * fmin (wide, 0);
  double open = -0.15 - 0.06 * wide;
  double upper = open + (lower - open) * CLAMP (1.1 * features[PLUG_FEATURE_BLINK + side], 0, 1);
  double x = 0.1 *
      (features[PLUG_FEATURE_LOOK_OUT + side] +
          features[PLUG_FEATURE_BOTH_LOOK_LEFT] * (side == 0 ? 1 : -1));
  double y = -0.015 - 0.07 * features[PLUG_FEATURE_LOOK_UP + side];
  double inner = -0.24 - 0.12 * features[PLUG_FEATURE_INNER_BROW_UP + side];
  double outer = -0.21 - 0.12 * features[PLUG_FEATURE_OUTER_BROW_UP + side];
  double arch = (inner + outer) / 2 - 0.055;

  cairo_save (cr);
  add_eye_outline (cr, upper, lower);
  cairo_clip (cr);
  plug_paint_color (cr, WHITE, 1);
  cairo_paint (cr);
  fill_ellipse (cr, plug_color_mix (PLUG_COLOR_LEFT, INK, 0.3), x, y, 0.085, 0.085);
  fill_ellipse (cr, INK, x, y, 0.045, 0.045);
  cairo_restore (cr);
  add_eye_outline (cr, upper, lower);
  stroke (cr, INK, 0.024);

  cairo_move_to (cr, -0.16, inner);
  cairo_curve_to (cr, -0.05, (inner + 2 * arch) / 3, 0.1, arch, 0.2, outer);
  stroke (cr, INK, 0.055);
}

static void
draw_nose (cairo_t *cr, const double *features)
{
  double x = -0.15 * features[PLUG_FEATURE_HEAD_YAW];

  cairo_move_to (cr, x - 0.09, 0.21);
  cairo_curve_to (cr, x - 0.04, 0.27, x + 0.04, 0.27, x + 0.09, 0.21);
  stroke (cr, SHADE, 0.04);
}

static void
add_mouth_outline (cairo_t *cr, const double *features, double top, double bottom)
{
  double half = 0.23 + 0.12 * features[PLUG_FEATURE_MOUTH_WIDE];
  double left_smile = features[PLUG_FEATURE_SMILE];
  double right_smile = features[PLUG_FEATURE_SMILE + 1];
  double left_y = 0.25 * bottom - 0.12 * left_smile;
  double right_y = 0.25 * bottom - 0.12 * right_smile;
  /* A curve goes three quarters of the way to its control points. */
  double upper = (4 * top - (left_y + right_y) / 2) / 3;
  double lower = (4 * bottom - (left_y + right_y) / 2) / 3;

  cairo_move_to (cr, -half - 0.08 * right_smile, right_y);
  cairo_curve_to (cr, -0.65 * half, upper, 0.65 * half, upper, half + 0.08 * left_smile, left_y);
  cairo_curve_to (cr, 0.75 * half, lower, -0.75 * half, lower, -half - 0.08 * right_smile, right_y);
  cairo_close_path (cr);
}

static void
draw_mouth (cairo_t *cr, const double *features)
{
  double open = CLAMP (features[PLUG_FEATURE_JAW_OPEN] + features[PLUG_FEATURE_LIPS_APART], 0, 1);
  double top = -0.05 * open;
  double bottom = (JAW_DROP + 0.14) * open;
  double tongue = fmax (features[PLUG_FEATURE_TONGUE_OUT], 0);

  cairo_translate (cr, 0.16 * features[PLUG_FEATURE_MOUTH_LEFT], MOUTH_Y);
  cairo_save (cr);
  add_mouth_outline (cr, features, top, bottom);
  cairo_clip (cr);
  plug_paint_color (cr, INK, 1);
  cairo_paint (cr);
  fill_ellipse (cr, TONGUE, 0, bottom + 0.02, 0.17, 0.03 + 0.13 * open);
  plug_paint_box (cr, (PlugBox){ -0.5, top - 0.2, 1, 0.25 }, WHITE, 1);
  cairo_restore (cr);
  add_mouth_outline (cr, features, top, bottom);
  stroke (cr, INK, 0.032);
  if (tongue > 0.2)
    fill_ellipse (cr, TONGUE, 0, bottom + 0.06 * tongue, 0.11, 0.14 * tongue);
}

void
plug_face_draw (cairo_t *cr, PlugBox box, const double features[PLUG_N_FEATURES])
{
  double unit = MIN (box.width / 2.2, box.height / 2.7);

  if (unit < 1)
    return;
  cairo_save (cr);
  cairo_translate (cr, box.x + box.width / 2, box.y + box.height / 2 - 0.03 * unit);
  cairo_scale (cr, unit, unit);
  cairo_rotate (cr, features[PLUG_FEATURE_HEAD_ROLL]);
  draw_head (cr, features);

  /* Features that slide over the head make it seem to turn. */
  cairo_translate (
      cr, -0.3 * features[PLUG_FEATURE_HEAD_YAW], -0.25 * features[PLUG_FEATURE_HEAD_PITCH]);
  for (guint side = 0; side < 2; side++) {
    cairo_save (cr);
    cairo_scale (cr, side == 0 ? 1 : -1, 1);
    cairo_translate (cr, EYE_X, EYE_Y);
    draw_eye_and_brow (cr, features, side);
    cairo_restore (cr);
  }
  draw_nose (cr, features);
  draw_mouth (cr, features);
  cairo_restore (cr);
}
