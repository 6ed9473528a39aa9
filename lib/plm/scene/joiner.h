/* Makes PLUME's Frames. A raw frame that came from one is joined with its SceneFrame, which gives
 * the Frame back. Any other becomes a Frame of updates for what has changed. */
#pragma once

#include "plm/packet.h"

typedef struct _PlugPlmJoiner PlugPlmJoiner;

PlugPlmJoiner *plug_plm_joiner_new (void);
void plug_plm_joiner_free (PlugPlmJoiner *joiner);

/* @stream is anything that tells streams apart. A frame that @awaits_rest must come before its
 * SceneFrame. Takes @frame. */
void plug_plm_joiner_add_frame (
    PlugPlmJoiner *joiner, gconstpointer stream, PlugPlmPacket *frame, gboolean awaits_rest);

gboolean plug_plm_joiner_add_rest (
    PlugPlmJoiner *joiner, const PlugPlmSample *scene_frame, GError **error);

/* Completes the Frame that other streams could still have added to. With @is_end, frames stop
 * waiting for their SceneFrames as well. */
void plug_plm_joiner_flush (PlugPlmJoiner *joiner, gboolean is_end);

/* The next complete Frame as a PackedSample, or NULL. */
GBytes *plug_plm_joiner_take (PlugPlmJoiner *joiner);

/* Whether a SceneFrame has needed another, or a pose, that never came. */
gboolean plug_plm_joiner_lacks_history (const PlugPlmJoiner *joiner);
