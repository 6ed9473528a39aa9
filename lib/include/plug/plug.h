/* libplug reads and writes Plug's takes, and needs no GStreamer. For use with it, see
 * <plug/caps.h>.
 */
#pragma once

#include <plug/error.h>
#include <plug/header.h>
#include <plug/sampler.h>
#include <plug/take-writer.h>
#include <plug/take.h>
