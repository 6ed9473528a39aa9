/* What a character's face can show. */
#pragma once

#include <glib.h>

typedef struct {
  GPtrArray *shapes;      /* the names of the morph targets of all its meshes, each once */
  GPtrArray *expressions; /* the names of its VRM expressions; presets are spelled as in 1.0 */
  GHashTable *doubles;    /* private: by the name of a shape, whether it is a double */

  gboolean looks_by_expression; /* its gaze is lookLeft and the like, even if it has eye bones */
  /* The most that an eye bone may turn, in radians, or 0 for no limit. */
  double eye_limit_in, eye_limit_out, eye_limit_up, eye_limit_down;
} PlugFaceRig;

/* Its arrays are empty, and own their strings. */
PlugFaceRig *plug_face_rig_new (void);
/* Has all of VRM's presets and nothing else, which is what can be assumed of an unknown VRM. */
PlugFaceRig *plug_face_rig_new_presets (void);
void plug_face_rig_free (PlugFaceRig *rig);

/* Notes that the shapes with @names are on one mesh. Of several there that spell the same ARKit
 * shape, all but the one with the shortest name are doubles: driving them would move it twice. */
void plug_face_rig_note_mesh (PlugFaceRig *rig, const GPtrArray *names);
/* Whether @name is a double on every mesh that has it. */
gboolean plug_face_rig_is_double (const PlugFaceRig *rig, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFaceRig, plug_face_rig_free)
