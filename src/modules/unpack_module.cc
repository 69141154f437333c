#include "formats/module.h"

extern "C" const quern::UnpackModule quern_module = {quern::Unpack, quern::Decompress};
