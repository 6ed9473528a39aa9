/* The encoder's last few frames. A decoder may hold any one of them, so a packet gives the
 * remainder of each count by a modulus that is wide enough to find it from every one of theirs. */
#pragma once

#include "codec/delta/grid.h"

#define PLUG_WINDOW_SIZE 4

/* A width is the number of bits in the largest distance from a count to one that may be held. */
#define PLUG_WIDTH_MAX 32

/* In place of a width: the frames differ in grid or stillness, so remainders will not do. */
#define PLUG_WIDTH_NONE (-1)

typedef struct {
  int main;
  int twist; /* of the third count of a point with a twist; otherwise 0 */
} PlugWidths;

typedef struct {
  guint n_properties;
  guint n_frames;
  PlugGridPoint *frames[PLUG_WINDOW_SIZE]; /* the newest first; a point for each property */
} PlugWindow;

void plug_window_init (PlugWindow *window, guint n_properties);
void plug_window_clear (PlugWindow *window);
void plug_window_add (PlugWindow *window, const PlugGridPoint *points);

/* What @point needs, as the value of @property: 0 if nothing has changed. */
PlugWidths plug_window_get_widths (
    const PlugWindow *window, guint property, const PlugGridPoint *point);

/* Whether any of the frames has @property as still. */
gboolean plug_window_has_still (const PlugWindow *window, guint property);

/* What @point needs if it is told from zero. */
PlugWidths plug_get_full_widths (const PlugGridPoint *point);
