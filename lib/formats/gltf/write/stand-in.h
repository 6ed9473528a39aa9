/* Plug's streams have no geometry. These meshes let a glTF viewer show them all the same. */
#pragma once

#include "formats/gltf/write/document.h"

/* The most nodes that a skin can address. */
#define PLUG_GLTF_MAX_JOINTS G_MAXUINT16

/* Adds a mesh of bones, and a skin of the header's nodes, which are glTF's from @first_node on. */
void plug_gltf_add_skeleton (
    PlugGltfDocument *document, PlugHeader *header, guint first_node, guint *mesh, guint *skin);

/* Adds a mesh with a bar for each of @properties, raised by a morph target of its name. */
guint plug_gltf_add_bars (
    PlugGltfDocument *document, const PlugHeader *header, const int *properties, guint n_bars);

/* Metres from one bar to the next, and the height of a bar whose value is 1. */
#define PLUG_GLTF_BAR_PITCH 0.015f
#define PLUG_GLTF_BAR_HEIGHT 0.25f
