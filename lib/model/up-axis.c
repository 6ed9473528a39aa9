#include "model/up-axis.h"

static void
convert_property (PlugUpChange change, PlugKind kind, float *values)
{
  if (!plug_kind_is_motion (kind))
    return;

  float y = values[1];
  float *negated = &values[change == PLUG_Z_UP_TO_Y_UP ? 2 : 1];

  values[1] = values[2];
  values[2] = y;
  /* A zero keeps its sign, since a header stores -0 and leaves 0 out. */
  if (kind != PLUG_KIND_SCALE && *negated != 0)
    *negated = -*negated;
}

void
plug_up_convert_frame (PlugUpChange change, const PlugHeader *header, float *frame)
{
  for (guint i = 0; i < header->n_properties; i++)
    convert_property (change, header->properties[i].kind, frame + header->properties[i].offset);
}

void
plug_up_convert_header (PlugUpChange change, PlugHeader *header)
{
  for (guint i = 0; i < header->n_nodes; i++) {
    PlugTransform *rest = &header->nodes[i].rest;

    convert_property (change, PLUG_KIND_TRANSLATION, rest->translation);
    convert_property (change, PLUG_KIND_ROTATION, rest->rotation);
    convert_property (change, PLUG_KIND_SCALE, rest->scale);
  }
  for (guint i = 0; i < header->n_properties; i++) {
    for (char *axis = header->properties[i].axes; *axis != '\0'; axis++) {
      if (*axis != 'x')
        *axis = *axis == 'y' ? 'z' : 'y';
    }
  }
}
