/* The encoder's last few frames. A decoder may hold any one of them, so a packet gives as many low
 * bits of each count as it takes to tell the new count from every one of theirs. */
#pragma once

#include "codec/delta/grid.h"

#define PLUG_WINDOW_SIZE 4

/* In place of a width: the frames differ in level or stillness, so low bits will not do. */
#define PLUG_WIDTH_NONE (-1)

typedef struct {
  guint n_properties;
  guint n_frames;
  PlugGridPoint *frames[PLUG_WINDOW_SIZE]; /* the newest first; a point for each property */
} PlugWindow;

void plug_window_init (PlugWindow *window, guint n_properties);
void plug_window_clear (PlugWindow *window);
void plug_window_add (PlugWindow *window, const PlugGridPoint *points);

/* How many bits of each count @point needs, as the value of @property: 0 if nothing has changed. */
int plug_window_get_width (const PlugWindow *window, guint property, const PlugGridPoint *point);

/* Whether any of the frames has @property as still. */
gboolean plug_window_has_still (const PlugWindow *window, guint property);

/* The width for a decoder that holds @known. */
int plug_width_between (const PlugGridPoint *known, const PlugGridPoint *point);
