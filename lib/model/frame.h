/* A frame is header->n_values floats, in the order of the header's properties. */
#pragma once

#include "model/header.h"

/* @node relative to its parent. What the frame does not move is at rest. */
PlugTransform plug_frame_get_local (const PlugHeader *header, const float *frame, int node);

/* Writes those parts of @local for which @node has a property. */
void plug_frame_set_local (
    const PlugHeader *header, float *frame, int node, const PlugTransform *local);

/* The parent of @node in this frame. A `parent` value that names no other node gives PLUG_NONE. */
int plug_frame_get_parent (const PlugHeader *header, const float *frame, int node);

/* @node relative to @ancestor, through the nodes between them. If @ancestor is PLUG_NONE or is not
 * above @node, that is relative to the world. A direct child's values keep every bit. */
PlugTransform plug_frame_get_relative (
    const PlugHeader *header, const float *frame, int node, int ancestor);

/* The node's own `active` value, or TRUE if it has none. */
gboolean plug_frame_is_active (const PlugHeader *header, const float *frame, int node);

/* Whether every translation, rotation and scale is finite. @counts is by node, or NULL for all. */
gboolean plug_frame_has_finite_motion (
    const PlugHeader *header, const float *frame, const gboolean *counts);

/* One property at @fraction of the way from @a to @b: straight, or along the shorter arc. */
void plug_value_interpolate (
    PlugKind kind, const float *a, const float *b, double fraction, float *out);

/* The frame at @fraction of the way from @a (0) to @b (1). Rotations take the shorter arc. These
 * keep the value of @a until 1: discrete values, properties that are not finite at either end, and
 * the motion of a node that changes parent. @out may be @a. */
void plug_frame_interpolate (
    const PlugHeader *header, const float *a, const float *b, double fraction, float *out);
