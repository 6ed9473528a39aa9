/* Puts a performance on a character: headers, frames and gaps go in, and come out with the same
 * times on the character's skeleton. Times are nanoseconds. docs/characters.md has the method. */
#pragma once

#include "retarget/options.h"

/* The arguments last only for the call. A header comes just ahead of its first frame. It states its
 * bones, and only those that the stream drives have properties. */
typedef struct {
  void (*header) (gpointer user_data, PlugHeader *header);
  /* @values is NULL for a gap. */
  void (*frame) (gpointer user_data, guint64 time, guint64 duration, const float *values);
  /* A note says what was guessed, and a warning what is left out. */
  void (*message) (gpointer user_data, const char *text, gboolean is_warning);
} PlugRetargetOutput;

typedef struct _PlugRetargeter PlugRetargeter;

/* Takes references to what @options points to. @output must outlive the result. */
PlugRetargeter *plug_retargeter_new (
    const PlugRetargetOptions *options, const PlugRetargetOutput *output, gpointer user_data);
void plug_retargeter_free (PlugRetargeter *retargeter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugRetargeter, plug_retargeter_free)

/* A rig is judged by its motion, so any of these may fail with PLUG_ERROR_UNSUPPORTED because
 * the stream has neither a humanoid nor a face. */
gboolean plug_retargeter_set_header (
    PlugRetargeter *retargeter, PlugHeader *header, GError **error);
/* @values is a frame of the last header, or NULL for a gap. */
gboolean plug_retargeter_push (PlugRetargeter *retargeter, guint64 time, guint64 duration,
    const float *values, GError **error);
/* Gives out all that is held. More may follow. */
gboolean plug_retargeter_drain (PlugRetargeter *retargeter, GError **error);
/* Likewise, and from then on it works as if the stream were live. */
gboolean plug_retargeter_go_live (PlugRetargeter *retargeter, GError **error);

/* Whether it has frames or gaps that it has not given out. */
gboolean plug_retargeter_is_holding (const PlugRetargeter *retargeter);

/* Drops all that is held, as after a seek. What it has learnt of the rig stays. */
void plug_retargeter_reset (PlugRetargeter *retargeter);
