#pragma once

#include "model/header.h"

/* @header, which has been checked, as a `plug.Header` message. */
GBytes *plug_header_pack (const PlugHeader *header);
