#include "script/embedded.h"

#define EMBED(name, file)                               \
  asm(".pushsection .rodata\n.global " #name "\n" #name \
      ":"                                               \
      "\n.incbin \"" file "\"\n.byte 0\n.popsection")

EMBED(quern_runtime_source, RUNTIME_FILE);
EMBED(quern_underscore_source, UNDERSCORE_FILE);
