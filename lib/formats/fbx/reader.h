#pragma once

#include "formats/reader.h"

PlugReader *plug_fbx_reader_new (void);
