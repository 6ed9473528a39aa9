/* Input past these is refused before anything is allocated for it. */
#pragma once

#define PLUG_MAX_NODES 100000
#define PLUG_MAX_VALUES 1000000 /* in one frame */
#define PLUG_MAX_DEPTH 4096     /* of the hierarchy */
#define PLUG_MAX_NAME_SIZE 1024
#define PLUG_MAX_RECORD_SIZE (256 << 20) /* also of a line of text */
#define PLUG_MAX_JSON_NESTING 64
#define PLUG_MAX_NETWORK_HEADER_SIZE (1 << 20)
#define PLUG_MAX_SENDERS 255
#define PLUG_MAX_CHUNK_SIZE (64 << 20)   /* of decoded values */
#define PLUG_MAX_PIECE_SIZE (16 << 20)   /* of a file that is stored exactly */
#define PLUG_MAX_ORIGINAL_SIZE (1 << 20) /* the description of such a file */
#define PLUG_MAX_COLUMNS_SIZE (64 << 20) /* of messages that are coded together */
#define PLUG_MAX_GLTF_SIZE (1 << 30)     /* with the files that it names */
#define PLUG_MAX_GLTF_VALUES 250000000   /* in its keys, once they are decoded */
#define PLUG_MAX_GLTF_ANIMATIONS 1024
#define PLUG_MAX_GLTF_ITEMS 4000000      /* nodes and properties, over all its streams */
#define PLUG_MAX_GLTF_SAMPLES 1000000000 /* nodes and values, over all its frames */
#define PLUG_MAX_FILLED_FRAMES 10000000  /* in one stream: see base/fill.h */

#define PLUG_MAX_FBX_SIZE (1 << 30)
#define PLUG_MAX_FBX_ITEMS 20000000    /* records and their values; an array counts as one */
#define PLUG_MAX_FBX_KEYS 20000000     /* in all its curves */
#define PLUG_MAX_FBX_SAMPLES 250000000 /* values, in all the frames of all its streams */
