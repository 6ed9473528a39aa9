/* What every test of an element shares. */
#pragma once

#include "gstplugstream.h"

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>

/* Each test program defines this. GST_CHECKS=name runs one of its tests. */
void add_tests (TCase *tests);
