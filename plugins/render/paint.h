/* The colours and boxes that every part of the picture shares. */
#pragma once

#include <cairo.h>
#include <glib.h>

typedef struct {
  double red, green, blue;
} PlugColor;

/* In pixels. */
typedef struct {
  double x, y, width, height;
} PlugBox;

#define PLUG_COLOR_BACKGROUND ((PlugColor){ 0.106, 0.125, 0.165 })
#define PLUG_COLOR_PANEL ((PlugColor){ 0.078, 0.094, 0.125 })
#define PLUG_COLOR_FLOOR ((PlugColor){ 0.20, 0.235, 0.305 })
#define PLUG_COLOR_FAINT ((PlugColor){ 0.53, 0.59, 0.69 })
#define PLUG_COLOR_BRIGHT ((PlugColor){ 0.93, 0.94, 0.96 })
/* Blue and orange, which colour-blind people can tell apart. */
#define PLUG_COLOR_LEFT ((PlugColor){ 0.30, 0.72, 0.98 })
#define PLUG_COLOR_RIGHT ((PlugColor){ 1.00, 0.62, 0.27 })

/* @a at 0, @b at 1. */
PlugColor plug_color_mix (PlugColor a, PlugColor b, double fraction);

void plug_paint_color (cairo_t *cr, PlugColor color, double alpha);
void plug_paint_box (cairo_t *cr, PlugBox box, PlugColor color, double alpha);

/* Adds an ellipse to the path. */
void plug_paint_ellipse (cairo_t *cr, double x, double y, double radius_x, double radius_y);
