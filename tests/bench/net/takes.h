/* The streams that the network is measured with, made from recordings. */
#pragma once

#include "model/clip.h"
#include "model/header.h"

#define TAKE_RATE 30

typedef struct {
  PlugHeader *header;
  PlugClip *clip;
} Take;

void take_free (Take *take);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Take, take_free)

/* A CMU skeleton in BVH, or a Live Link Face CSV, at TAKE_RATE and without its gaps. */
Take *take_load (const char *path, GError **error);

/* The root and 20 main bones of @body, with the ten blend shapes of @face that change the most. */
Take *take_make_avatar (const Take *body, const Take *face, GError **error);
