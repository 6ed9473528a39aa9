/* The encoder's last few frames. After a loss, the decoder's latest frame may be any one of them.
 * So a packet gives each count modulo a number large enough to recover the count from any of
 * them. */
#pragma once

#include "codec/delta/grid.h"

#define PLUG_DELTA_HISTORY_SIZE 4

/* A width is the number of bits in the largest difference between a count and its history. */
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
  PlugGridPoint *frames[PLUG_DELTA_HISTORY_SIZE]; /* the newest first; a point for each property */
} PlugDeltaHistory;

void plug_delta_history_init (PlugDeltaHistory *history, guint n_properties);
void plug_delta_history_clear (PlugDeltaHistory *history);
void plug_delta_history_add (PlugDeltaHistory *history, const PlugGridPoint *points);

/* The widths needed to code @point, the value of @property, against the history: 0 if unchanged. */
PlugWidths plug_delta_history_get_widths (
    const PlugDeltaHistory *history, guint property, const PlugGridPoint *point);

/* Whether any of the frames has @property as still. */
gboolean plug_delta_history_has_still (const PlugDeltaHistory *history, guint property);

/* The widths needed to code @point with no history. */
PlugWidths plug_get_full_widths (const PlugGridPoint *point);
