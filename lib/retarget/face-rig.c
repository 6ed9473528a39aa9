#include "retarget/face-rig.h"

#include "base/containers.h"
#include "rig/face.h"
#include "rig/presets.h"

#include <string.h>

PlugFaceRig *
plug_face_rig_new (void)
{
  PlugFaceRig *rig = g_new0 (PlugFaceRig, 1);

  rig->shapes = g_ptr_array_new_with_free_func (g_free);
  rig->expressions = g_ptr_array_new_with_free_func (g_free);
  rig->doubles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return rig;
}

PlugFaceRig *
plug_face_rig_new_presets (void)
{
  PlugFaceRig *rig = plug_face_rig_new ();

  for (int i = 0; i < PLUG_N_PRESETS; i++)
    g_ptr_array_add (rig->expressions, g_strdup (plug_presets[i].name));
  return rig;
}

void
plug_face_rig_free (PlugFaceRig *rig)
{
  g_ptr_array_unref (rig->shapes);
  g_ptr_array_unref (rig->expressions);
  g_hash_table_unref (rig->doubles);
  g_free (rig);
}

void
plug_face_rig_note_mesh (PlugFaceRig *rig, const GPtrArray *names)
{
  const char *shortest[PLUG_FACE_N_VALUES] = { NULL };

  PLUG_FOR_POINTERS (const char, name, names) {
    int shape = plug_face_find (name);

    if (shape < 0)
      continue;
    if (shortest[shape] == NULL || strlen (name) < strlen (shortest[shape]))
      shortest[shape] = name;
    if (!g_hash_table_contains (rig->doubles, name))
      g_hash_table_insert (rig->doubles, g_strdup (name), GINT_TO_POINTER (TRUE));
  }
  for (int i = 0; i < PLUG_FACE_N_VALUES; i++) {
    if (shortest[i] != NULL)
      g_hash_table_insert (rig->doubles, g_strdup (shortest[i]), GINT_TO_POINTER (FALSE));
  }
}

gboolean
plug_face_rig_is_double (const PlugFaceRig *rig, const char *name)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (rig->doubles, name));
}
