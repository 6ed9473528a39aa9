#include "retarget/face-rig.h"

PlugFaceRig *
plug_face_rig_new (void)
{
  PlugFaceRig *rig = g_new0 (PlugFaceRig, 1);

  rig->shapes = g_ptr_array_new_with_free_func (g_free);
  rig->expressions = g_ptr_array_new_with_free_func (g_free);
  return rig;
}

void
plug_face_rig_free (PlugFaceRig *rig)
{
  g_ptr_array_unref (rig->shapes);
  g_ptr_array_unref (rig->expressions);
  g_free (rig);
}
