/* Estimates the constant offset between a face and its voice, from how the mouth's opening follows
 * the loudness of speech.
 *
 * Give it both streams on one timeline, each in order, interleaved in any way or one after the
 * other. Times are nanoseconds. It looks at no more than half an hour, which bounds its memory.
 */
#pragma once

#include "model/header.h"

typedef struct _PlugLipSync PlugLipSync;

typedef struct {
  gint64 offset;     /* to add to the frames' times; within a second either way */
  double confidence; /* from 0.5, for a match that is barely clear of chance, towards 1 */
} PlugLipSyncResult;

/* Whether frames under @header show a mouth opening: ARKit's jawOpen, VRM's vowels and the like. */
gboolean plug_lip_sync_has_mouth (const PlugHeader *header);

PlugLipSync *plug_lip_sync_new (void);
void plug_lip_sync_free (PlugLipSync *sync);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugLipSync, plug_lip_sync_free)

/* @samples holds @n_samples of one channel, of which the first is at @time. */
void plug_lip_sync_add_audio (
    PlugLipSync *sync, guint64 time, const float *samples, gsize n_samples, guint rate);

/* @header may differ from call to call. Gaps need no call: a long wait for a frame is one. */
void plug_lip_sync_add_frame (
    PlugLipSync *sync, PlugHeader *header, guint64 time, const float *values);

/* Fails, saying why, when there is no clear answer. @result is then zero. */
gboolean plug_lip_sync_estimate (
    const PlugLipSync *sync, PlugLipSyncResult *result, GError **error);
