/* A format's options as properties. */
#pragma once

#include "formats/options.h"

#include <gst/gst.h>

GParamSpec *gst_plug_option_new_spec (const PlugOption *option);

/* @value as the text that lib/formats reads, or NULL if it is the default. */
char *gst_plug_option_dup_text (GParamSpec *spec, const GValue *value);
