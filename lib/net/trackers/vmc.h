/* The Virtual Motion Capture protocol: a humanoid's bones and expressions, as OSC messages. */
#pragma once

#include "net/protocol.h"

extern const PlugProtocol plug_vmc_protocol;
