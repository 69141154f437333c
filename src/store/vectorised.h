#pragma once

// Compiles a function for each instruction set, and picks one when the program starts.
#define QUERN_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
