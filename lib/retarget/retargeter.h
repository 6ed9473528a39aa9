/* Puts a performance on a character: headers, frames and gaps go in, and come out with the same
 * times on the character's skeleton. Times are nanoseconds. docs/characters.md has the method. */
#pragma once

#include "retarget/character.h"

typedef enum {
  PLUG_FEET_PLANT, /* the legs bend so that a foot on the floor stays where it is */
  PLUG_FEET_FREE,  /* every limb keeps its direction */
} PlugFeet;

/* What turns the head, if the stream has both a body and a face tracker's angles. */
typedef enum {
  PLUG_HEAD_AUTO, /* the face if its angles move, which they do not from a camera on a helmet */
  PLUG_HEAD_FACE,
  PLUG_HEAD_BODY,
} PlugHeadSource;

typedef struct {
  /* NULL gives the normalised humanoid of VRM Animation and VMC: only bones, under Unity's names,
   * at rest in a T-pose with no rotations. It has the proportions of the character that the stream
   * is already on, or else an adult's. Scalars then pass as they are, for the writer to convert. */
  PlugCharacter *character;
  GHashTable *bone_overrides; /* as for plug_humanoid_find_in() */
  PlugFeet feet;
  PlugHeadSource head;
  gboolean is_live; /* each frame comes out at once, with no look ahead */
} PlugRetargetOptions;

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

/* A rig is judged by its motion, so any of these three may fail with PLUG_ERROR_UNSUPPORTED because
 * the stream has neither a humanoid nor a face. */
gboolean plug_retargeter_set_header (
    PlugRetargeter *retargeter, PlugHeader *header, GError **error);
/* @values is a frame of the last header, or NULL for a gap. */
gboolean plug_retargeter_push (PlugRetargeter *retargeter, guint64 time, guint64 duration,
    const float *values, GError **error);
/* Gives out all that is held. More may follow. */
gboolean plug_retargeter_drain (PlugRetargeter *retargeter, GError **error);

/* Whether it has frames or gaps that it has not given out. */
gboolean plug_retargeter_is_holding (const PlugRetargeter *retargeter);

/* Drops all that is held, as after a seek. What it has learnt of the rig stays. */
void plug_retargeter_reset (PlugRetargeter *retargeter);
