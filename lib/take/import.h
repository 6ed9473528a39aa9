/* Samplers seek, and only a .plm can. So a take keeps any other format as a .plm in memory. */
#pragma once

#include "formats/source.h"

/* Reads all of @source, and adds to @messages. Frames stay exactly as they are read. */
GBytes *plug_take_import (PlugSource *source, GArray *messages, GError **error);
