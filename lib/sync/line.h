/* The offset between two clocks as a straight line, whose slope is their skew. */
#pragma once

typedef struct {
  double x, y;
} PlugPoint;

typedef struct {
  PlugPoint through;
  double slope;
} PlugLine;

static inline double
plug_line_at (const PlugLine *line, double x)
{
  return line->through.y + line->slope * (x - line->through.x);
}
