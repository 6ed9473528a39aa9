/* The whole picture of a stream: whichever of a scene, a face and bars it has, and a caption. */
#pragma once

#include "model/resample.h"

#include <cairo.h>

typedef struct _PlugPicture PlugPicture;

PlugPicture *plug_picture_new (void);
void plug_picture_free (PlugPicture *picture);

/* Covers the image @surface. The caption shows @position, in nanoseconds. A frame that is only
 * held through a gap is dimmed. */
void plug_picture_draw (PlugPicture *picture, cairo_surface_t *surface, const PlugResampled *frame,
    guint64 position, gboolean in_gap);
