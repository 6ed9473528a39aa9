/* What a character's face can show. */
#pragma once

#include <glib.h>

typedef struct {
  GPtrArray *shapes;      /* the names of the morph targets of all its meshes, each once */
  GPtrArray *expressions; /* the names of its VRM expressions; presets are spelled as in 1.0 */

  gboolean looks_by_expression; /* its gaze is lookLeft and the like, even if it has eye bones */
  /* The most that an eye bone may turn, in radians, or 0 for no limit. */
  double eye_limit_in, eye_limit_out, eye_limit_up, eye_limit_down;
} PlugFaceRig;

/* Its arrays are empty, and own their strings. */
PlugFaceRig *plug_face_rig_new (void);
/* Has all of VRM's presets and nothing else, which is what can be assumed of an unknown VRM. */
PlugFaceRig *plug_face_rig_new_presets (void);
void plug_face_rig_free (PlugFaceRig *rig);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFaceRig, plug_face_rig_free)
