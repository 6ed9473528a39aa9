/* The header of a retargeted stream, for one header of its source. */
#pragma once

#include "retarget/face-driver.h"
#include "retarget/figure.h"
#include "retarget/performer.h"

/* Metadata: present once a face tracker's angles have had their effect on the head and eyes. */
#define PLUG_HEAD_SETTLED_METADATA "head-settled"

typedef struct {
  PlugHeader *input;
  PlugHeader *output;
  PlugFaceDriver *face; /* or NULL */
  gboolean turns_head;  /* by the face */
  gboolean turns_eyes;

  /* Private. */
  gboolean passes_values;
  guint first_value; /* the property of the output that follows its motion */
  float *weights;
  GArray *passed; /* properties of the input */
} PlugLayout;

/* @performer is NULL if the stream has no body. With @passes_values, weights and other values of no
 * node go out as they came. The output has no properties if nothing of @input has any effect. */
PlugLayout *plug_layout_new (PlugHeader *input, const PlugFigure *figure,
    const PlugPerformer *performer, gboolean passes_values, GError **error);
void plug_layout_free (PlugLayout *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugLayout, plug_layout_free)

/* Writes all but the motion in the frame @out, and sets @turns if there is a face. */
void plug_layout_write_values (
    const PlugLayout *layout, const float *in, float *out, PlugFaceTurns *turns);

/* Whether that property of the input has any effect, other than by moving a bone. */
gboolean plug_layout_uses (const PlugLayout *layout, int property);
