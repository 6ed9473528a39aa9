#include "retarget/face-rig.h"

#include "rig/presets.h"

PlugFaceRig *
plug_face_rig_new (void)
{
  PlugFaceRig *rig = g_new0 (PlugFaceRig, 1);

  rig->shapes = g_ptr_array_new_with_free_func (g_free);
  rig->expressions = g_ptr_array_new_with_free_func (g_free);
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
  g_free (rig);
}
