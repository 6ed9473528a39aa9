/* Reading the animations of a glTF, VRM or VRMA file, each as a stream: see docs/gltf.md. */
#pragma once

#include "formats/gltf/read/budget.h"
#include "formats/reader.h"

/* The reader begins with @spent of its budget gone, so that a fuzzer can keep it small. */
PlugReader *plug_gltf_reader_new (PlugGltfBudget spent);
