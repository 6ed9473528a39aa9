/* Turning a row of a BVH file into a frame. */
#pragma once

#include "formats/bvh/skeleton.h"

typedef struct _PlugBvhPoser PlugBvhPoser;

/* @header is what plug_bvh_skeleton_describe() made of the others. All must outlive the poser. */
PlugBvhPoser *plug_bvh_poser_new (
    const GArray *joints, const PlugBvhOptions *options, const PlugHeader *header);
void plug_bvh_poser_free (PlugBvhPoser *poser);

/* The frame is in Plug's space, and lasts until the next call. */
const float *plug_bvh_poser_apply (PlugBvhPoser *poser, const double *row);
