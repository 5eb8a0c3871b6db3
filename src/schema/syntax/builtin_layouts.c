#include "schema/syntax/builtin_layouts.h"

#include "base/arena.h"
#include "base/embed.h"

EMBED_FILE(kitti_json, "schemas/kitti.json");
EMBED_FILE(las_format1_json, "schemas/las-format1.json");
EMBED_FILE(pcm_s16le_stereo_json, "schemas/pcm-s16le-stereo.json");
EMBED_FILE(stl_json, "schemas/stl.json");
EMBED_FILE(utmp_json, "schemas/utmp.json");

const BuiltinLayout builtin_layouts[] = {
    {.name = "kitti", .json = kitti_json},
    {.name = "las-format1", .json = las_format1_json},
    {.name = "pcm-s16le-stereo", .json = pcm_s16le_stereo_json},
    {.name = "stl", .json = stl_json},
    {.name = "utmp", .json = utmp_json},
};

const size_t builtin_layout_count = COUNT_OF(builtin_layouts);
