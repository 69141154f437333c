// quern-tools has every command. Users reach it through `quern`; see main.cc.
#include "cli/command.h"

int main(int argc, char** argv) { return quern::RunProgram(argc, argv); }
